// The Win32 calls behind EventWaitHandle, Semaphore, Mutex and WaitHandle.

#include <algorithm>
#include <cstdio>

#include "corelib/interruption.h"
#include "corelib/named_mutex.h"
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
NamedMutexes& namedMutexesOf(vm::Thread& thread) { return thread.runtime().extension<NamedMutexes>(); }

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

// `detail` receives the text of a failed system call.
WaitHandle openOrCreateMutex(vm::Thread& thread, const char16_t* name, Bool isPrivate, NamedMutexes::Mode mode,
                             std::span<char> detail) {
  const NamedMutexes::Opened opened = namedMutexesOf(thread).open(thread, toUtf8(name), isTrue(isPrivate), mode);
  std::snprintf(detail.data(), detail.size(), "%s", opened.detail.c_str());
  setWin32Error(opened.error);
  return opened.handle;
}

WaitHandle openMutex(vm::Thread& thread, const char16_t* name, Bool isPrivate, char* detail, uint32_t capacity) {
  return openOrCreateMutex(thread, name, isPrivate, NamedMutexes::Mode::Open, {detail, capacity});
}

WaitHandle createMutex(vm::Thread& thread, Bool isOwned, const char16_t* name, Bool isPrivate, char* detail,
                       uint32_t capacity) {
  if (name == nullptr || *name == u'\0') return waitSystemOf(thread).createMutex(isTrue(isOwned) ? &thread : nullptr);
  const auto mode = isTrue(isOwned) ? NamedMutexes::Mode::CreateOwned : NamedMutexes::Mode::Create;
  return openOrCreateMutex(thread, name, isPrivate, mode, {detail, capacity});
}

WaitStatus releaseNamedMutex(vm::Thread& thread, WaitHandle handle) {
  const std::shared_ptr<NamedMutex> mutex = namedMutexesOf(thread).find(handle);
  return mutex != nullptr ? mutex->release(thread) : WaitStatus::InvalidHandle;
}

uint32_t waitForHandles(vm::Thread& thread, std::span<const WaitHandle> handles, const vm::WaitOptions& options) {
  if (std::ranges::none_of(handles, NamedMutexes::isNamed)) {
    return toWaitCode(thread, waitSystemOf(thread).wait(thread, handles, options));
  }
  if (handles.size() > 1) {
    fail(ErrorKind::PlatformNotSupported,
         "Wait operations on multiple wait handles including a named synchronization primitive are not supported on "
         "this platform.");
  }
  const std::shared_ptr<NamedMutex> mutex = namedMutexesOf(thread).find(handles[0]);
  return toWaitCode(thread, {mutex != nullptr ? mutex->acquire(thread, options.deadline) : WaitStatus::InvalidHandle});
}

Bool closeWaitHandle(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(NamedMutexes::isNamed(handle) ? namedMutexesOf(thread).close(thread, handle)
                                                     : waitSystemOf(thread).close(handle));
}

Bool setEvent(vm::Thread& thread, WaitHandle handle) { return toWin32Result(waitSystemOf(thread).setEvent(handle)); }
Bool resetEvent(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(waitSystemOf(thread).resetEvent(handle));
}

Bool releaseSemaphore(vm::Thread& thread, WaitHandle handle, int32_t count, int32_t* previousCount) {
  return toWin32Result(waitSystemOf(thread).releaseSemaphore(handle, count, *previousCount));
}

Bool releaseMutex(vm::Thread& thread, WaitHandle handle) {
  return toWin32Result(NamedMutexes::isNamed(handle) ? releaseNamedMutex(thread, handle)
                                                     : waitSystemOf(thread).releaseMutex(thread, handle));
}

uint32_t waitForOne(vm::Thread& thread, WaitHandle handle, int32_t timeout, Bool isTrivial) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout),
                                   .interruptible = isTrue(isTrivial) ? vm::Interruptible::No : vm::Interruptible::Yes};
  return waitForHandles(thread, {&handle, 1}, options);
}

// For the thread pool, which wants the worker that ran last, so that idle ones time out and retire.
uint32_t waitAtFront(vm::Thread& thread, WaitHandle handle, int32_t timeout) {
  const vm::WaitOptions options = {
      .deadline = vm::deadlineAfter(timeout), .goesFirst = true, .interruptible = vm::Interruptible::No};
  return toWaitCode(thread, waitSystemOf(thread).wait(thread, {&handle, 1}, options));
}

uint32_t waitForSeveral(vm::Thread& thread, const WaitHandle* handles, uint32_t count, Bool forAll, int32_t timeout) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout), .forAll = isTrue(forAll)};
  return waitForHandles(thread, {handles, count}, options);
}

// Only an operation for the handle's kind accepts it.
WaitStatus signalHandle(vm::Thread& thread, WaitHandle handle) {
  vm::WaitSystem& system = waitSystemOf(thread);
  int32_t previousCount = 0;
  WaitStatus status = system.setEvent(handle);
  if (status == WaitStatus::InvalidHandle) status = system.releaseSemaphore(handle, 1, previousCount);
  return status == WaitStatus::InvalidHandle ? system.releaseMutex(thread, handle) : status;
}

uint32_t signalAndWait(vm::Thread& thread, WaitHandle toSignal, WaitHandle toWaitFor, int32_t timeout) {
  const vm::WaitOptions options = {.deadline = vm::deadlineAfter(timeout)};
  const bool signalsNamed = NamedMutexes::isNamed(toSignal);
  if (!signalsNamed && !NamedMutexes::isNamed(toWaitFor)) {
    return toWaitCode(thread, waitSystemOf(thread).signalAndWait(thread, toSignal, toWaitFor, options));
  }
  const WaitStatus status = signalsNamed ? releaseNamedMutex(thread, toSignal) : signalHandle(thread, toSignal);
  return status == WaitStatus::Done ? waitForHandles(thread, {&toWaitFor, 1}, options) : toWaitCode(thread, {status});
}

}  // namespace

void addWaitHandles(EntryPoints& entries) {
  entries.qcall("CreateEventExW", vm::guarded<&createEvent>);
  entries.qcall("CreateSemaphoreExW", vm::guarded<&createSemaphore>);
  entries.qcall("PAL_CreateMutexW", vm::guarded<&createMutex>);
  entries.qcall("PAL_OpenMutexW", vm::guarded<&openMutex>);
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
