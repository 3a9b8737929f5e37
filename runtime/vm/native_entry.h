#pragma once

// Entering managed code, inline, because a callback from a native loop does little else.

#include <utility>

#include "runtime/vm/entry_frame.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {

// For an entry whose outcome is Abandoned: throws ShutdownRequested, or never returns.
[[noreturn]] void continueShutdown(Thread& thread, const EntryFrame& entry);

// enterManagedCode, for a caller that knows the thread to be current and in managed mode.
[[gnu::always_inline]] inline uintptr_t runUnderEntry(Thread& thread, EntryFrame& entry, const void* code,
                                                      const EntryRegisters& registers) {
  ThreadState& state = thread.state();
  GcFrameRegistration* const gcFrames = state.gcFrames;
  const ExitRecord outerExit = ExitRecord::of(thread.context());
  entry.outerExit = outerExit;
  entry.outer = std::exchange(state.innermostEntry, &entry);
  const uintptr_t result = cilbridgeEnter(&entry.stackPointer, &thread.context(), code, &registers);
  state.innermostEntry = entry.outer;
  outerExit.storeIn(thread.context());
  if (entry.outcome == EntryFrame::Outcome::Abandoned) [[unlikely]] {
    state.gcFrames = gcFrames;  // no finally has unregistered the newer ones
    continueShutdown(thread, entry);
  }
  return result;
}

namespace detail {

[[gnu::always_inline]] inline void runCallback(Thread& thread, const void* code, void* argument, gc::Object* receiver) {
  EntryFrame entry{OnException::AskImport};
  const uintptr_t result = runUnderEntry(thread, entry, code, {{uintptr_t(argument), uintptr_t(receiver)}});
  if (entry.outcome == EntryFrame::Outcome::Threw) [[unlikely]] {
    throwManaged(thread, fromWord<gc::Object*>(result));
  }
}

template <class Receiver>
[[gnu::noinline]] void callFromOutside(Runtime& runtime, const void* code, void* argument, Receiver receiver) {
  const RuntimeScope scope(runtime);
  runCallback(scope.thread(), code, argument, receiver());
}

}  // namespace detail

// Calls `static void (nint argument, object receiver)` for native code, on any thread. `receiver` runs in managed mode.
template <class Receiver>
[[gnu::flatten]] void callFromNative(Runtime& runtime, const void* code, void* argument, Receiver receiver) {
  // Most callbacks come under a call from this runtime, whose scope is still open.
  Thread* current = Thread::current();
  if (current == nullptr || &current->runtime() != &runtime) [[unlikely]] {
    return detail::callFromOutside(runtime, code, argument, receiver);
  }
  const ManagedScope scope(*current);
  detail::runCallback(*current, code, argument, receiver());
}

}  // namespace cilbridge::vm
