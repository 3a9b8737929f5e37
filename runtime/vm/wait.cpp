#include "runtime/vm/wait.h"

#include <algorithm>
#include <atomic>
#include <list>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

namespace cilbridge::vm {

// Everything here is used under the system's mutex.
struct WaitSystem::Waitable : std::enable_shared_from_this<Waitable> {
  enum class Kind : uint8_t { AutomaticEvent, ManualEvent, Semaphore, Mutex };

  Waitable(Kind initialKind, int64_t initialCount, int64_t maximumCount)
      : kind(initialKind), count(initialCount), maximum(maximumCount) {}

  bool isEvent() const { return kind == Kind::AutomaticEvent || kind == Kind::ManualEvent; }
  bool isAvailableTo(const Thread& thread) const { return count > 0 || owner == &thread; }
  WaitStatus take(Thread& thread);

  void set();
  WaitStatus post(int32_t added);
  WaitStatus release(Thread& thread);
  WaitStatus signal(Thread& thread);
  void serveWaiters();

  Kind kind;
  int64_t count;  // of waits that it could satisfy now; a free mutex or a set event has 1
  int64_t maximum;
  Thread* owner = nullptr;
  uint64_t ownerEntries = 0;
  bool isAbandoned = false;
  std::list<Waiter*> waiters;
};

struct WaitSystem::ThreadRecord {
  std::atomic<bool> isWatched = false;
  std::shared_ptr<Waitable> ended = std::make_shared<Waitable>(Waitable::Kind::ManualEvent, 0, 1);
  std::unordered_set<std::shared_ptr<Waitable>> ownedMutexes;
};

// One wait of one thread.
class WaitSystem::Waiter {
 public:
  Waiter(Thread& thread, const WaitOptions& options) : thread_(thread), options_(options) {}

  WaitStatus add(std::shared_ptr<Waitable> waitable) {
    if (waitable == nullptr) return WaitStatus::InvalidHandle;
    const bool isRepeated = std::ranges::any_of(entries_, [&](const Entry& e) { return e.waitable == waitable; });
    if (isRepeated && options_.forAll) return WaitStatus::DuplicateHandle;
    entries_.push_back({std::move(waitable), {}});
    return WaitStatus::Done;
  }

  WaitResult run(Lock& lock) {
    if (options_.interruptible == Interruptible::Yes && thread_.takeInterrupt()) return {WaitStatus::Interrupted};
    if (const std::optional<WaitResult> result = tryTake()) return *result;
    if (options_.deadline && *options_.deadline <= std::chrono::steady_clock::now()) return {WaitStatus::TimedOut};

    ParkResult parked = ParkResult::Unparked;
    try {
      enqueue();
      while (!result_ && parked == ParkResult::Unparked) {
        lock.unlock();
        parked = thread_.park(options_.deadline, options_.interruptible);
        lock.lock();
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      dequeue();
      throw;
    }
    dequeue();
    if (!result_) return {parked == ParkResult::TimedOut ? WaitStatus::TimedOut : WaitStatus::Interrupted};
    if (parked == ParkResult::Interrupted) thread_.interrupt();  // the signal came too, and is already taken
    return *result_;
  }

  // The waiter leaves its queues itself, when it wakes.
  void offer() {
    if (result_) return;
    result_ = tryTake();
    if (result_) thread_.unpark();
  }

 private:
  struct Entry {
    std::shared_ptr<Waitable> waitable;
    std::optional<std::list<Waiter*>::iterator> place;
  };

  std::optional<WaitResult> tryTake() {
    const auto isAvailable = [this](const Entry& entry) { return entry.waitable->isAvailableTo(thread_); };
    if (!options_.forAll) {
      const auto found = std::ranges::find_if(entries_, isAvailable);
      if (found == entries_.end()) return std::nullopt;
      return WaitResult{found->waitable->take(thread_), static_cast<uint32_t>(found - entries_.begin())};
    }
    if (!std::ranges::all_of(entries_, isAvailable)) return std::nullopt;
    WaitResult result;
    for (const Entry& entry : entries_) {
      if (entry.waitable->take(thread_) == WaitStatus::Abandoned) result.status = WaitStatus::Abandoned;
    }
    return result;
  }

  void enqueue() {
    for (Entry& entry : entries_) {
      std::list<Waiter*>& queue = entry.waitable->waiters;
      entry.place = queue.insert(options_.goesFirst ? queue.begin() : queue.end(), this);
    }
  }

  void dequeue() {
    for (Entry& entry : entries_) {
      if (entry.place) entry.waitable->waiters.erase(*entry.place);
    }
  }

  Thread& thread_;
  WaitOptions options_;
  std::vector<Entry> entries_;
  std::optional<WaitResult> result_;
};

WaitStatus WaitSystem::Waitable::take(Thread& thread) {
  if (kind != Kind::Mutex) {
    if (kind != Kind::ManualEvent) --count;
    return WaitStatus::Done;
  }
  thread.extension<ThreadRecord>().ownedMutexes.insert(shared_from_this());
  count = 0;
  owner = &thread;
  ++ownerEntries;
  return std::exchange(isAbandoned, false) ? WaitStatus::Abandoned : WaitStatus::Done;
}

void WaitSystem::Waitable::set() {
  count = 1;
  owner = nullptr;
  ownerEntries = 0;
  serveWaiters();
}

WaitStatus WaitSystem::Waitable::post(int32_t added) {
  if (count + added > maximum) return WaitStatus::TooManyPosts;
  count += added;
  serveWaiters();
  return WaitStatus::Done;
}

WaitStatus WaitSystem::Waitable::release(Thread& thread) {
  if (owner != &thread) return WaitStatus::NotOwner;
  if (--ownerEntries == 0) {
    thread.extension<ThreadRecord>().ownedMutexes.erase(shared_from_this());
    set();
  }
  return WaitStatus::Done;
}

WaitStatus WaitSystem::Waitable::signal(Thread& thread) {
  if (kind == Kind::Semaphore) return post(1);
  if (kind == Kind::Mutex) return release(thread);
  set();
  return WaitStatus::Done;
}

void WaitSystem::Waitable::serveWaiters() {
  for (Waiter* waiter : waiters) {
    if (count == 0) return;
    waiter->offer();
  }
}

WaitHandle WaitSystem::createEvent(EventReset reset, bool isSet) {
  const auto kind = reset == EventReset::Manual ? Waitable::Kind::ManualEvent : Waitable::Kind::AutomaticEvent;
  return add(std::make_shared<Waitable>(kind, isSet ? 1 : 0, 1));
}

WaitHandle WaitSystem::createSemaphore(int32_t count, int32_t maximum) {
  return add(std::make_shared<Waitable>(Waitable::Kind::Semaphore, count, maximum));
}

WaitHandle WaitSystem::createMutex(Thread* owner) {
  const WaitHandle handle = add(std::make_shared<Waitable>(Waitable::Kind::Mutex, 1, 1));
  if (owner != nullptr) wait(*owner, {&handle, 1}, {.interruptible = Interruptible::No});
  return handle;
}

WaitStatus WaitSystem::close(WaitHandle handle) {
  const Lock lock(mutex_);
  const auto closed = handles_.extract(handle);
  if (closed.empty()) return WaitStatus::InvalidHandle;
  // Nobody is left to learn that such a mutex was abandoned, so its owner need not remember it.
  const std::shared_ptr<Waitable>& waitable = closed.mapped();
  if (waitable->owner != nullptr && waitable->waiters.empty()) {
    waitable->owner->extension<ThreadRecord>().ownedMutexes.erase(waitable);
  }
  return WaitStatus::Done;
}

WaitStatus WaitSystem::setEvent(WaitHandle handle) {
  const Lock lock(mutex_);
  const std::shared_ptr<Waitable> event = find(handle);
  if (event == nullptr || !event->isEvent()) return WaitStatus::InvalidHandle;
  event->set();
  return WaitStatus::Done;
}

WaitStatus WaitSystem::resetEvent(WaitHandle handle) {
  const Lock lock(mutex_);
  const std::shared_ptr<Waitable> event = find(handle);
  if (event == nullptr || !event->isEvent()) return WaitStatus::InvalidHandle;
  event->count = 0;
  return WaitStatus::Done;
}

WaitStatus WaitSystem::releaseSemaphore(WaitHandle handle, int32_t count, int32_t& previousCount) {
  const Lock lock(mutex_);
  const std::shared_ptr<Waitable> semaphore = find(handle);
  if (semaphore == nullptr || semaphore->kind != Waitable::Kind::Semaphore) return WaitStatus::InvalidHandle;
  previousCount = static_cast<int32_t>(semaphore->count);
  return semaphore->post(count);
}

WaitStatus WaitSystem::releaseMutex(Thread& thread, WaitHandle handle) {
  const Lock lock(mutex_);
  const std::shared_ptr<Waitable> mutex = find(handle);
  if (mutex == nullptr || mutex->kind != Waitable::Kind::Mutex) return WaitStatus::InvalidHandle;
  return mutex->release(thread);
}

WaitResult WaitSystem::wait(Thread& thread, std::span<const WaitHandle> handles, const WaitOptions& options) {
  watchForEnd(thread);  // it may come to own a mutex
  Waiter waiter(thread, options);
  Lock lock(mutex_);
  for (const WaitHandle handle : handles) {
    if (const WaitStatus status = waiter.add(find(handle)); status != WaitStatus::Done) return {status};
  }
  return waiter.run(lock);
}

WaitResult WaitSystem::signalAndWait(Thread& thread, WaitHandle toSignal, WaitHandle toWaitFor,
                                     const WaitOptions& options) {
  watchForEnd(thread);
  Waiter waiter(thread, options);
  Lock lock(mutex_);
  const std::shared_ptr<Waitable> signalled = find(toSignal);
  if (signalled == nullptr || waiter.add(find(toWaitFor)) != WaitStatus::Done) return {WaitStatus::InvalidHandle};
  if (const WaitStatus status = signalled->signal(thread); status != WaitStatus::Done) return {status};
  return waiter.run(lock);
}

WaitStatus WaitSystem::join(Thread& thread, Thread& target, Deadline deadline) {
  watchForEnd(target);
  Waiter waiter(thread, {.deadline = deadline});
  const std::shared_ptr<Waitable> ended = target.extension<ThreadRecord>().ended;
  waiter.add(ended);
  Lock lock(mutex_);
  if (ended->isAvailableTo(thread)) return WaitStatus::Done;  // no wait, so a pending interrupt stays pending
  return waiter.run(lock).status;
}

WaitHandle WaitSystem::add(std::shared_ptr<Waitable> waitable) {
  const Lock lock(mutex_);
  const auto handle = static_cast<WaitHandle>(++lastHandle_);
  handles_.emplace(handle, std::move(waitable));
  return handle;
}

std::shared_ptr<WaitSystem::Waitable> WaitSystem::find(WaitHandle handle) const {
  const auto found = handles_.find(handle);
  return found != handles_.end() ? found->second : nullptr;
}

void WaitSystem::watchForEnd(Thread& thread) {
  if (thread.extension<ThreadRecord>().isWatched.exchange(true)) return;
  if (!thread.addExitCallback([this](Thread& ending) { threadEnded(ending); })) threadEnded(thread);
}

void WaitSystem::threadEnded(Thread& thread) {
  auto& record = thread.extension<ThreadRecord>();
  const Lock lock(mutex_);
  for (const std::shared_ptr<Waitable>& mutex : std::exchange(record.ownedMutexes, {})) {
    mutex->isAbandoned = true;
    mutex->set();
  }
  record.ended->set();
}

bool sleepUntil(Thread& thread, Deadline deadline) {
  if (thread.takeInterrupt()) return false;
  ParkResult result = ParkResult::Unparked;
  while (result == ParkResult::Unparked) result = thread.park(deadline);
  return result == ParkResult::TimedOut;
}

}  // namespace cilbridge::vm
