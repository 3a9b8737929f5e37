// System.Threading.Thread. Its ThreadHandle is a vm::Thread*.

#include <immintrin.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <utility>

#include "corelib/corelib.h"
#include "corelib/interruption.h"
#include "corelib/members.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "metadata/text.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/wait.h"

namespace cilbridge::corelib {
namespace {

// Bits of System.Threading.ThreadState.
constexpr int32_t kBackgroundState = 4;
constexpr int32_t kUnstartedState = 8;
constexpr int32_t kStoppedState = 16;
constexpr int32_t kWaitingState = 32;

constexpr uint32_t kHighestPriority = 4;
constexpr size_t kLongestKernelName = 15;
constexpr int32_t kPausesPerSpin = 8;  // a few hundred nanoseconds

// Start passes only the native thread, so that remembers its object, weakly, until then.
struct UnstartedThread {
  gc::Handle object = nullptr;
};

void forgetUnstarted(vm::Thread& target) {
  if (const gc::Handle handle = std::exchange(target.extension<UnstartedThread>().object, nullptr)) {
    target.runtime().heap().handles().free(handle);
  }
}

vm::Thread*& nativeThreadOf(gc::Object* managed) {
  return vm::fieldOf<vm::Thread*>(managed, "_DONT_USE_InternalThread");
}

[[noreturn]] void throwThreadState(vm::Thread& thread, std::string_view message) {
  vm::throwManaged(thread, "System.Threading", "ThreadStateException", message);
}

// The thread whose Main has returned, while it waits for the others.
struct RetiredMain {
  std::atomic<const vm::Thread*> thread = nullptr;
};

// For debuggers and ps. The first thread's name is also the process's, so it stays.
void setKernelName(const vm::Thread& target, const std::string& name) {
  const uint64_t id = target.nativeId();
  if (name.empty() || id == 0 || id == static_cast<uint64_t>(getpid())) return;
  if (target.status() != vm::ThreadStatus::Running) return;  // another thread may have its id
  std::ofstream(fmt::format("/proc/self/task/{}/comm", id)) << name.substr(0, kLongestKernelName);
}

void initializeThread(vm::Thread& thread, ObjectHandleOnStack managed) {
  vm::Thread& created = vm::Thread::create(thread.runtime());
  created.bindManagedObject(managed.get());
  created.extension<UnstartedThread>().object =
      thread.runtime().heap().handles().allocate(gc::HandleKind::WeakTrackResurrection, managed.get());
}

void finalizeThread(vm::Thread& /*thread*/, gc::Object* managed) {
  vm::Thread* target = std::exchange(nativeThreadOf(managed), nullptr);
  if (target == nullptr) return;
  forgetUnstarted(*target);
  target->releaseManagedObject();
}

// CoreLib holds the object's lock meanwhile.
void startThread(vm::Thread& thread, vm::Thread* target, uint32_t stackSize, int32_t /*priority*/, Bool /*isPooled*/,
                 const char16_t* name) {
  const gc::Handle managed = target->extension<UnstartedThread>().object;
  if (managed == nullptr) throwThreadState(thread, "Thread is running or terminated; it cannot restart.");

  types::Method& callback = coreLibMethod(thread, "System.Threading", "Thread", "StartCallback", 0);
  auto body = [&callback, kernelName = name != nullptr ? toUtf8(name) : std::string()](vm::Thread& started) {
    setKernelName(started, kernelName);
    vm::callTopLevel(started, callback, started.managedObject());
  };
  target->start(thread, gc::HandleTable::get(managed), stackSize, std::move(body));
  forgetUnstarted(*target);
}

Bool joinThread(vm::Thread& thread, ObjectHandleOnStack managed, int32_t timeout) {
  vm::Thread* target = nativeThreadOf(managed.get());
  if (target == nullptr) return Bool::True;  // finalized, so it has ended
  if (target->status() == vm::ThreadStatus::Unstarted) throwThreadState(thread, "Thread has not been started.");
  const auto status = thread.runtime().extension<vm::WaitSystem>().join(thread, *target, vm::deadlineAfter(timeout));
  if (status == vm::WaitStatus::Interrupted) throwInterrupted(thread);
  return toBool(status == vm::WaitStatus::Done);
}

Bool yieldProcessor(vm::Thread& thread) {
  const vm::NativeScope native(thread);
  return toBool(sched_yield() == 0);
}

void sleepFor(vm::Thread& thread, int32_t milliseconds) {
  if (milliseconds == 0) {
    if (thread.takeInterrupt()) throwInterrupted(thread);
    yieldProcessor(thread);
  } else if (!vm::sleepUntil(thread, vm::deadlineAfter(milliseconds))) {
    throwInterrupted(thread);
  }
}

void spinFor(vm::Thread& thread, int32_t iterations) {
  const vm::NativeScope native(thread);
  for (int32_t iteration = 0; iteration < iterations; ++iteration) _mm_pause();
}

int32_t pausesPerSpin(vm::Thread& /*thread*/) { return kPausesPerSpin; }

int32_t threadStateOf(vm::Thread& thread, vm::Thread* target) {
  if (target == thread.runtime().extension<RetiredMain>().thread)
    return kBackgroundState | kStoppedState | kWaitingState;
  const vm::ThreadStatus status = target->status();
  if (status == vm::ThreadStatus::Ended) return kStoppedState;
  return (target->isBackground() ? kBackgroundState : 0) | (target->isParked() ? kWaitingState : 0) |
         (status == vm::ThreadStatus::Unstarted ? kUnstartedState : 0);
}

// Linux lets no ordinary process raise a priority again, so it is only recorded.
void setThreadPriority(vm::Thread& thread, ObjectHandleOnStack managed, uint32_t priority) {
  if (vm::fieldOf<bool>(managed.get(), "_isDead")) {
    throwThreadState(thread, "Thread is dead; priority cannot be accessed.");
  }
  if (priority > kHighestPriority) {
    vm::throwArgument(thread, "ArgumentOutOfRangeException", {}, "Value of flags is invalid.");
  }
  vm::fieldOf<uint32_t>(managed.get(), "_priority") = priority;
}

void renameThread(vm::Thread& /*thread*/, vm::Thread* target, const char16_t* name, uint32_t length) {
  if (target != nullptr) setKernelName(*target, toUtf8({name, length}));
}

void currentThreadObject(vm::Thread& thread, ObjectHandleOnStack result) { result.set(thread.managedObject()); }
int32_t currentManagedId(vm::Thread& thread) { return thread.managedId(); }
uint64_t currentNativeId(vm::Thread& thread) { return thread.nativeId(); }
Bool isBackgroundThread(vm::Thread& /*thread*/, vm::Thread* target) { return toBool(target->isBackground()); }
void setBackgroundThread(vm::Thread& /*thread*/, vm::Thread* target, Bool value) {
  target->setBackground(isTrue(value));
}
void interruptThread(vm::Thread& /*thread*/, vm::Thread* target) { target->interrupt(); }
bool isPollRequested(vm::Thread& thread) { return thread.context().pollRequested.load(std::memory_order_relaxed) != 0; }
void pollForCollection(vm::Thread& thread) { thread.poll(); }

}  // namespace

void awaitForegroundThreads(vm::Thread& main) {
  auto& retired = main.runtime().extension<RetiredMain>();
  retired.thread = &main;
  main.runtime().waitForForegroundThreads(main);
  retired.thread = nullptr;  // it has the exit handlers still to run
}

void addThreads(EntryPoints& entries) {
  entries.qcall("ThreadNative_Initialize", vm::guarded<&initializeThread>);
  entries.fcall("System.Threading.Thread::InternalFinalize", vm::guarded<&finalizeThread>);
  entries.qcall("ThreadNative_Start", vm::guarded<&startThread>);
  entries.qcall("ThreadNative_Join", vm::guarded<&joinThread>);
  entries.qcall("ThreadNative_Interrupt", vm::guarded<&interruptThread>);
  entries.qcall("ThreadNative_GetThreadState", vm::guarded<&threadStateOf>);
  entries.qcall("ThreadNative_GetIsBackground", vm::guarded<&isBackgroundThread>);
  entries.qcall("ThreadNative_SetIsBackground", vm::guarded<&setBackgroundThread>);
  entries.qcall("ThreadNative_SetPriority", vm::guarded<&setThreadPriority>);
  entries.qcall("ThreadNative_InformThreadNameChange", vm::guarded<&renameThread>);

  entries.qcall("ThreadNative_GetCurrentThread", vm::guarded<&currentThreadObject>);
  entries.fcall("System.Environment::get_CurrentManagedThreadId", vm::guarded<&currentManagedId>);
  entries.qcall("ThreadNative_GetCurrentOSThreadId", vm::guarded<&currentNativeId>);
  entries.qcall("ThreadNative_Sleep", vm::guarded<&sleepFor>);
  entries.qcall("ThreadNative_YieldThread", vm::guarded<&yieldProcessor>);
  entries.qcall("ThreadNative_SpinWait", vm::guarded<&spinFor>);
  entries.fcall("System.Threading.Thread::get_OptimalMaxSpinWaitsPerSpinIteration", vm::guarded<&pausesPerSpin>);
  entries.fcall("System.Threading.Thread::CatchAtSafePoint", vm::guarded<&isPollRequested>);
  entries.qcall("ThreadNative_PollGC", vm::guarded<&pollForCollection>);
}

}  // namespace cilbridge::corelib
