// The Win32 calls behind EventWaitHandle, Semaphore, Mutex and WaitHandle.

#include "corelib/interruption.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "corelib/win32_error.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/wait.h"

namespace cilbridge::corelib {
namespace {

using vm::WaitHandle;
using vm::WaitStatus;

constexpr uint32_t kManualResetFlag = 1;
constexpr uint32_t kInitiallySetFlag = 2;
constexpr uint32_t kWaitAbandoned = 0x80;
constexpr uint32_t kWaitTimedOut = 0x102;

vm::WaitSystem& waitSystemOf(vm::Thread& thread) { return thread.runtime().extension<vm::WaitSystem>(); }

Bool toWin32Result(WaitStatus status) {
  switch (status) {
    case WaitStatus::Done: return Bool::True;
    case WaitStatus::NotOwner: setWin32Error(Win32Error::NotOwner); break;
    case WaitStatus::TooManyPosts: setWin32Error(Win32Error::TooManyPosts); break;
    default: setWin32Error(Win32Error::InvalidHandle); break;
  }
  return Bool::False;
}

uint32_t toWaitCode(vm::Thread& thread, vm::WaitResult result) {
  switch (result.status) {
    case WaitStatus::Done: return result.index;
    case WaitStatus::Abandoned: return kWaitAbandoned + result.index;
    case WaitStatus::TimedOut: return kWaitTimedOut;
    case WaitStatus::TooManyPosts: return static_cast<uint32_t>(Win32Error::TooManyPosts);
    case WaitStatus::Interrupted: throwInterrupted(thread);
    case WaitStatus::DuplicateHandle: vm::throwManaged(thread, "System", "DuplicateWaitObjectException");
    case WaitStatus::NotOwner:
      vm::throwManaged(thread, "System", "ApplicationException", "Attempt to release mutex not owned by caller.");
    case WaitStatus::InvalidHandle: break;
  }
  vm::throwManaged(thread, "System", "InvalidOperationException", "The handle is invalid.");
}

// CoreLib itself refuses names for events and semaphores.
WaitHandle createEvent(vm::Thread& thread, const void* /*security*/, const char16_t* /*name*/, uint32_t flags) {
  const vm::EventReset reset = (flags & kManualResetFlag) != 0 ? vm::EventReset::Manual : vm::EventReset::Automatic;
  return waitSystemOf(thread).createEvent(reset, (flags & kInitiallySetFlag) != 0);
}

WaitHandle createSemaphore(vm::Thread& thread, const void* /*security*/, int32_t count, int32_t maximum) {
  return waitSystemOf(thread).createSemaphore(count, maximum);
}

WaitHandle openNamedMutex(vm::Thread& /*thread*/, const char16_t* name) {
  fail(ErrorKind::PlatformNotSupported, "cilbridge does not implement named mutexes, such as '{}'", toUtf8(name));
}

WaitHandle createMutex(vm::Thread& thread, Bool isOwned, const char16_t* name) {
  if (name != nullptr && *name != u'\0') return openNamedMutex(thread, name);
  return waitSystemOf(thread).createMutex(isTrue(isOwned) ? &thread : nullptr);
}

Bool closeWaitHandle(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(waitSystemOf(thread).close(handle));
}
Bool setEvent(vm::Thread& thread, WaitHandle handle) { return toWin32Result(waitSystemOf(thread).setEvent(handle)); }
Bool resetEvent(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(waitSystemOf(thread).resetEvent(handle));
}

Bool releaseSemaphore(vm::Thread& thread, WaitHandle handle, int32_t count, int32_t* previousCount) {
  return toWin32Result(waitSystemOf(thread).releaseSemaphore(handle, count, *previousCount));
}

Bool releaseMutex(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(waitSystemOf(thread).releaseMutex(thread, handle));
}

uint32_t waitForOne(vm::Thread& thread, WaitHandle handle, int32_t timeout, Bool isTrivial) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout),
                                   .interruptible = isTrue(isTrivial) ? vm::Interruptible::No : vm::Interruptible::Yes};
  return toWaitCode(thread, waitSystemOf(thread).wait(thread, {&handle, 1}, options));
}

// For the thread pool, which wants the worker that ran last, so that idle ones time out and retire.
uint32_t waitAtFront(vm::Thread& thread, WaitHandle handle, int32_t timeout) {
  const vm::WaitOptions options = {
      .deadline = vm::deadlineAfter(timeout), .goesFirst = true, .interruptible = vm::Interruptible::No};
  return toWaitCode(thread, waitSystemOf(thread).wait(thread, {&handle, 1}, options));
}

uint32_t waitForSeveral(vm::Thread& thread, const WaitHandle* handles, uint32_t count, Bool forAll, int32_t timeout) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout), .forAll = isTrue(forAll)};
  return toWaitCode(thread, waitSystemOf(thread).wait(thread, {handles, count}, options));
}

uint32_t signalAndWait(vm::Thread& thread, WaitHandle toSignal, WaitHandle toWaitFor, int32_t timeout) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout)};
  return toWaitCode(thread, waitSystemOf(thread).signalAndWait(thread, toSignal, toWaitFor, options));
}

}  // namespace

void addWaitHandles(EntryPoints& entries) {
  entries.qcall("CreateEventExW", vm::guarded<&createEvent>);
  entries.qcall("CreateSemaphoreExW", vm::guarded<&createSemaphore>);
  entries.qcall("PAL_CreateMutexW", vm::guarded<&createMutex>);
  entries.qcall("PAL_OpenMutexW", vm::guarded<&openNamedMutex>);
  entries.qcall("CloseHandle", vm::guarded<&closeWaitHandle>);
  entries.qcall("SetEvent", vm::guarded<&setEvent>);
  entries.qcall("ResetEvent", vm::guarded<&resetEvent>);
  entries.qcall("ReleaseSemaphore", vm::guarded<&releaseSemaphore>);
  entries.qcall("ReleaseMutex", vm::guarded<&releaseMutex>);
  entries.qcall("WaitHandle_WaitOneCore", vm::guarded<&waitForOne>);
  entries.qcall("WaitHandle_WaitOnePrioritized", vm::guarded<&waitAtFront>);
  entries.qcall("WaitHandle_WaitMultipleIgnoringSyncContext", vm::guarded<&waitForSeveral>);
  entries.qcall("WaitHandle_SignalAndWait", vm::guarded<&signalAndWait>);
}

}  // namespace cilbridge::corelib
