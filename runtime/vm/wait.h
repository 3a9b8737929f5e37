#pragma once

// Events, semaphores and mutexes with Win32's semantics, which CoreLib expects on Linux too.

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "runtime/vm/thread.h"

namespace cilbridge::vm {

// Never zero, and never used twice, so a stale one is refused.
enum class WaitHandle : uintptr_t {};

enum class WaitStatus : uint8_t {
  Done,
  Abandoned,  // done, but a mutex's last owner ended without releasing it
  TimedOut,
  Interrupted,
  InvalidHandle,
  DuplicateHandle,  // in a wait for all
  TooManyPosts,
  NotOwner,
};

struct WaitResult {
  WaitStatus status = WaitStatus::Done;
  uint32_t index = 0;  // of the handle that ended a wait for any
};

struct WaitOptions {
  Deadline deadline;
  bool forAll = false;
  bool goesFirst = false;  // ahead of those who already wait
  Interruptible interruptible = Interruptible::Yes;
};

enum class EventReset : bool { Automatic, Manual };

// A runtime's waitable objects; get it with Runtime::extension. One mutex covers them all, which makes a wait for
// several atomic. A signal is handed straight to the threads that it satisfies, in the order of their arrival.
class WaitSystem {
 public:
  WaitHandle createEvent(EventReset reset, bool isSet);
  WaitHandle createSemaphore(int32_t count, int32_t maximum);
  WaitHandle createMutex(Thread* owner);  // null, or the calling thread
  WaitStatus close(WaitHandle handle);    // waits in progress go on

  WaitStatus setEvent(WaitHandle handle);
  WaitStatus resetEvent(WaitHandle handle);
  WaitStatus releaseSemaphore(WaitHandle handle, int32_t count, int32_t& previousCount);
  WaitStatus releaseMutex(Thread& thread, WaitHandle handle);

  WaitResult wait(Thread& thread, std::span<const WaitHandle> handles, const WaitOptions& options = {});
  WaitResult signalAndWait(Thread& thread, WaitHandle toSignal, WaitHandle toWaitFor, const WaitOptions& options = {});
  // Until a started thread has ended and abandoned its mutexes.
  WaitStatus join(Thread& thread, Thread& target, Deadline deadline = {});

 private:
  struct Waitable;
  struct ThreadRecord;
  class Waiter;
  using Lock = std::unique_lock<std::mutex>;

  WaitHandle add(std::shared_ptr<Waitable> waitable);
  std::shared_ptr<Waitable> find(WaitHandle handle) const;
  void watchForEnd(Thread& thread);
  void threadEnded(Thread& thread);

  std::mutex mutex_;
  std::unordered_map<WaitHandle, std::shared_ptr<Waitable>> handles_;
  uintptr_t lastHandle_ = 0;
};

// False if the thread was interrupted.
bool sleepUntil(Thread& thread, Deadline deadline);

}  // namespace cilbridge::vm
