#pragma once

#include "runtime/vm/entry_frame.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

// Calls `static void (nint argument, object receiver)` for native code, on any thread. `receiver` runs in managed mode.
template <class Receiver>
void callFromNative(Runtime& runtime, const void* code, void* argument, Receiver receiver) {
  const auto enter = [&](Thread& thread) {
    EntryFrame entry{OnException::AskImport};
    const uintptr_t result = enterManagedCode(thread, entry, code, {{uintptr_t(argument), uintptr_t(receiver())}});
    if (entry.outcome == EntryFrame::Outcome::Threw) throwManaged(thread, detail::fromWord<gc::Object*>(result));
  };
  // Most callbacks come under a call from this runtime, whose scope is still open.
  if (Thread* current = Thread::current(); current != nullptr && &current->runtime() == &runtime) {
    const ManagedScope scope(*current);
    enter(*current);
  } else {
    const RuntimeScope scope(runtime);
    enter(scope.thread());
  }
}

}  // namespace cilbridge::vm
