#pragma once

// Calls from C++ into managed code. The thread is in managed mode. None of them dispatches virtually: see
// resolveVirtual.

#include <array>
#include <cstdint>
#include <type_traits>

#include "runtime/types/method.h"
#include "runtime/vm/calling_convention.h"
#include "runtime/vm/roots.h"

namespace cilbridge::vm {

// What becomes of an exception that the callee does not catch.
enum class OnException : uint8_t {
  Propagate,  // it is thrown in C++ as a ManagedException
  Abort,      // it is unhandled, before any finally runs: for Main, thread bodies and finalizers
  AskImport,  // for native callbacks: Propagate under an import marked [Cilbridge.MayUnwind], and otherwise Abort
};

using CallArguments = std::array<uintptr_t, kIntegerArguments.size()>;

// `entry` is a managed method's address. The callee, or the stub that compiles it, reports the arguments.
uintptr_t callEntry(Thread& thread, const void* entry, const CallArguments& arguments, OnException onException);
uintptr_t callMethod(Thread& thread, types::Method& method, const CallArguments& arguments, OnException onException);

namespace detail {

template <class T>
uintptr_t toWord(const T& value) {
  if constexpr (std::is_same_v<T, Root> || std::is_same_v<T, InteriorRoot>) {
    return reinterpret_cast<uintptr_t>(value.get());
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return reinterpret_cast<uintptr_t>(value);
  } else {
    static_assert(std::is_integral_v<T> || std::is_enum_v<T>, "other arguments need invoke");
    return static_cast<uintptr_t>(value);
  }
}

template <class T>
T fromWord(uintptr_t word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);  // NOLINT(performance-no-int-to-ptr)
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<uint8_t>(word) != 0;
  } else {
    static_assert(!std::is_floating_point_v<T>, "other results need invoke");
    return static_cast<T>(word);
  }
}

}  // namespace detail

// For up to six arguments, `this` first, each an integer, a pointer, a reference or a Root; likewise the result. A
// struct with one such field travels as that field. `this` of a value type is the address of the value.
template <class Result = void, class... Arguments>
Result call(Thread& thread, types::Method& method, const Arguments&... arguments) {
  return detail::fromWord<Result>(callMethod(thread, method, {detail::toWord(arguments)...}, OnException::Propagate));
}

template <class Result = void, class... Arguments>
Result callTopLevel(Thread& thread, types::Method& method, const Arguments&... arguments) {
  return detail::fromWord<Result>(callMethod(thread, method, {detail::toWord(arguments)...}, OnException::Abort));
}

// Calls a method of any signature. `arguments[i]` is the address of the value of parameter i or, for a byref parameter,
// the byref itself. That array lies outside the heap; the caller reports it, and the values, if they hold references.
// `thisPointer` and `result` may point into the heap. `result` receives the value, with barriers, unless it is void.
void invoke(Thread& thread, types::Method& method, void* thisPointer, void** arguments, void* result,
            OnException onException = OnException::Propagate);

}  // namespace cilbridge::vm
