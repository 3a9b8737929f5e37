#pragma once

// Calls from IL stubs into our own C++, with Convention::Runtime.

#include <exception>

#include "runtime/vm/thread.h"

namespace cilbridge::vm {

namespace detail {

void holdException(Thread& thread, const std::exception& exception) noexcept;
[[noreturn]] void dispatchHeldException(Thread& thread);

template <auto function, class Result, class... Arguments>
Result guardedCall(Arguments... arguments) {
  Thread& thread = *Thread::current();
  try {
    return function(thread, arguments...);
  } catch (const std::exception& exception) {
    holdException(thread, exception);
  }
  dispatchHeldException(thread);  // it leaves by a jump, so the catch block must have ended
}

template <auto function, class Result, class... Arguments>
constexpr auto guardedCallOf(Result (* /*shape*/)(Thread&, Arguments...)) {
  return &guardedCall<function, Result, Arguments...>;
}

}  // namespace detail

// For `Result function(Thread&, Arguments...)`, the address of a `Result(Arguments...)` that turns what the function
// throws into a managed exception in its caller. The arguments are not roots: the function protects those it needs.
template <auto function>
const void* guarded() {
  return reinterpret_cast<const void*>(detail::guardedCallOf<function>(function));
}

}  // namespace cilbridge::vm
