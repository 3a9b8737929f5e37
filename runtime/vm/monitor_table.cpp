#include "runtime/vm/monitor_table.h"

#include <bit>
#include <new>
#include <utility>

#include "gc/heap.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::vm {

// A thread's place in a queue, which it gives up however its wait ends. Waking a thread removes it from the queue.
class Monitor::Place {
 public:
  Place(Monitor& monitor, Queue& queue, Thread& thread) : mutex_(monitor.mutex_), queue_(queue), thread_(thread) {
    const std::lock_guard lock(mutex_);
    position_ = queue.places.insert(queue.places.end(), this);
    ++queue.size;
  }
  ~Place() { leave(); }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;

  ParkResult awaitWaking(Deadline deadline, Interruptible interruptible) {
    while (!woken_.load(std::memory_order_acquire)) {
      const ParkResult result = thread_.park(deadline, interruptible);
      if (result != ParkResult::Unparked) return result;
    }
    return ParkResult::Unparked;
  }

  // Returns whether the thread was woken.
  bool leave() {
    const std::lock_guard lock(mutex_);
    if (queued_) dequeue();
    return woken_.load(std::memory_order_relaxed);
  }

  // Under the mutex, which keeps the place and its thread from ending meanwhile.
  void wake() {
    dequeue();
    woken_.store(true, std::memory_order_release);
    thread_.unpark();
  }

 private:
  void dequeue() {
    queue_.places.erase(position_);
    --queue_.size;
    queued_ = false;
  }

  std::mutex& mutex_;
  Queue& queue_;
  Thread& thread_;
  std::list<Place*>::iterator position_;
  bool queued_ = true;
  std::atomic<bool> woken_ = false;
};

void Monitor::adopt(uint32_t owner, uint32_t reentries) {
  owner_.store(owner, std::memory_order_relaxed);
  reentries_ = reentries;
}

bool Monitor::isOwnedBy(const Thread& thread) const {
  return owner_.load(std::memory_order_relaxed) == static_cast<uint32_t>(thread.managedId());
}

bool Monitor::tryEnter(const Thread& thread) {
  const auto id = static_cast<uint32_t>(thread.managedId());
  uint32_t owner = owner_.load();
  if (owner == id) {
    ++reentries_;
    return true;
  }
  return owner == 0 && owner_.compare_exchange_strong(owner, id);
}

MonitorResult Monitor::enter(Thread& thread, Deadline deadline, Interruptible interruptible) {
  while (!tryEnter(thread)) {
    Place place(*this, entering_, thread);
    // A release that came before the place was taken woke nobody.
    if (tryEnter(thread)) break;
    const ParkResult result = place.awaitWaking(deadline, interruptible);
    if (result == ParkResult::Unparked) continue;
    if (place.leave()) wake(entering_, 1);  // its turn passes to the next
    return result == ParkResult::TimedOut ? MonitorResult::TimedOut : MonitorResult::Interrupted;
  }
  return MonitorResult::Done;
}

void Monitor::exit() {
  if (reentries_ > 0) {
    --reentries_;
  } else {
    release();
  }
}

MonitorResult Monitor::wait(Thread& thread, Deadline deadline) {
  if (thread.takeInterrupt()) return MonitorResult::Interrupted;
  Place place(*this, waiting_, thread);
  const uint64_t reentries = std::exchange(reentries_, 0);
  release();

  const ParkResult result = place.awaitWaking(deadline, Interruptible::Yes);
  const bool wasPulsed = place.leave();
  enter(thread, {}, Interruptible::No);
  reentries_ = reentries;

  if (!wasPulsed) return result == ParkResult::TimedOut ? MonitorResult::TimedOut : MonitorResult::Interrupted;
  if (result == ParkResult::Interrupted) thread.interrupt();  // neither the pulse nor the interrupt may be lost
  return MonitorResult::Done;
}

void Monitor::pulse(size_t count) { wake(waiting_, count); }

void Monitor::release() {
  owner_.store(0);
  wake(entering_, 1);
}

void Monitor::wake(Queue& queue, size_t count) {
  if (queue.size == 0) return;
  const std::lock_guard lock(mutex_);
  for (; count > 0 && !queue.places.empty(); --count) queue.places.front()->wake();
}

MonitorTable::MonitorTable(Runtime& runtime) : handles_(runtime.heap().handles()) {}

uint32_t MonitorTable::allocate(gc::Object* object) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    sweep();
    // A sweep that frees little must not come round again soon.
    if (free_.size() <= capacity_ / 4) grow();
  }
  const uint32_t index = free_.back();
  slotAt(index).object = handles_.allocate(gc::HandleKind::WeakTrackResurrection, object);
  free_.pop_back();
  return index;
}

void MonitorTable::free(uint32_t index) {
  const std::lock_guard lock(mutex_);
  freeLocked(index);
}

MonitorTable::Slot& MonitorTable::slotAt(uint32_t index) {
  const auto segment = static_cast<uint32_t>(std::bit_width(index / kFirstSegmentSize + 1)) - 1;
  return segments_[segment][index + kFirstSegmentSize - (kFirstSegmentSize << segment)];
}

void MonitorTable::freeLocked(uint32_t index) {
  free_.push_back(index);
  handles_.free(std::exchange(slotAt(index).object, nullptr));
}

void MonitorTable::sweep() {
  for (uint32_t index = 0; index < capacity_; ++index) {
    const gc::Handle object = slotAt(index).object;
    if (object != nullptr && gc::HandleTable::get(object) == nullptr) freeLocked(index);
  }
}

void MonitorTable::grow() {
  if (segmentCount_ == kMaxSegments) throw std::bad_alloc();
  const uint32_t size = kFirstSegmentSize << segmentCount_;
  free_.reserve(capacity_ + size);
  segments_[segmentCount_] = std::make_unique<Slot[]>(size);
  ++segmentCount_;
  for (uint32_t added = 0; added < size; ++added) free_.push_back(capacity_++);
}

}  // namespace cilbridge::vm
