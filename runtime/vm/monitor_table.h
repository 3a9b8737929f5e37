#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "gc/handles.h"
#include "runtime/vm/monitor.h"

namespace cilbridge::vm {

// An inflated lock. A running thread may overtake the blocked ones, which keeps a busy lock from forming a convoy.
class Monitor {
 public:
  // Takes over the state of a thin lock, before any other thread can see this one.
  void adopt(uint32_t owner, uint32_t reentries);

  bool isOwnedBy(const Thread& thread) const;
  bool tryEnter(const Thread& thread);
  MonitorResult enter(Thread& thread, Deadline deadline, Interruptible interruptible);

  // For the owner.
  void exit();
  MonitorResult wait(Thread& thread, Deadline deadline);
  void pulse(size_t count);

 private:
  class Place;
  struct Queue {
    std::list<Place*> places;
    std::atomic<size_t> size = 0;  // readable without the mutex
  };

  void release();
  void wake(Queue& queue, size_t count);

  std::atomic<uint32_t> owner_ = 0;  // a managed id
  uint64_t reentries_ = 0;
  std::mutex mutex_;  // for the queues
  Queue entering_;
  Queue waiting_;
};

// A runtime's inflated locks, by index. Those of dead objects are used again, so a thread that blocks on one keeps its
// object alive.
class MonitorTable {
 public:
  explicit MonitorTable(Runtime& runtime);

  uint32_t allocate(gc::Object* object);
  void free(uint32_t index);
  Monitor& at(uint32_t index) { return slotAt(index).monitor; }

  void countContention() { contentions_.fetch_add(1, std::memory_order_relaxed); }
  uint64_t contentions() const { return contentions_.load(std::memory_order_relaxed); }

 private:
  struct Slot {
    Monitor monitor;
    gc::Handle object = nullptr;  // weak; null in a free slot
  };

  // Each segment is twice the size of the one before, and none ever moves: look-up needs no lock.
  static constexpr uint32_t kFirstSegmentSize = 32;
  static constexpr size_t kMaxSegments = 26;  // as many as a lock word can index

  Slot& slotAt(uint32_t index);
  void freeLocked(uint32_t index);
  void sweep();
  void grow();

  gc::HandleTable& handles_;
  std::mutex mutex_;
  std::array<std::unique_ptr<Slot[]>, kMaxSegments> segments_;
  size_t segmentCount_ = 0;
  uint32_t capacity_ = 0;
  std::vector<uint32_t> free_;
  std::atomic<uint64_t> contentions_ = 0;
};

}  // namespace cilbridge::vm
