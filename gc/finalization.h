#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "gc/heap.h"
#include "gc/spaces.h"
#include "gc/tracer.h"

namespace cilbridge::gc {

// The objects that have a finalizer to run, and the queue of those that died. The header word is the VM's, so an
// object's state is two bits in a side table: whether it is on one of the lists here, and whether it is still armed.
class Finalization {
 public:
  explicit Finalization(Spaces& spaces) : blocks_(spaces.blocks), bits_(spaces.finalizerBits) {}

  void arm(Object* object, FinalizerKind kind);
  void suppress(Object* object);
  Object* take();
  [[nodiscard]] size_t pendingCount() const;

  // The steps of a collection, in order. The collection holds the mutex.
  std::mutex& mutex() { return mutex_; }
  void keepQueueAlive(Tracer& tracer);
  void queueDead(Tracer& tracer, bool includeOld);
  void relocate(const Tracer& tracer);
  void ageEntries();

 private:
  struct Entry {
    Object* object;
    FinalizerKind kind;
  };

  [[nodiscard]] size_t listedBit(Object* object) const { return blocks_.wordOf(object); }
  [[nodiscard]] size_t armedBit(Object* object) const { return blocks_.wordOf(object) + 1; }
  void setBits(Object* object);
  void clearBits(Object* object);
  bool useRepeat(Object* object);
  bool dropIfSuppressed(Object* object);

  const Blocks& blocks_;
  Bitmap& bits_;
  mutable std::mutex mutex_;
  std::vector<Entry> recent_;  // all that a minor collection looks at
  std::vector<Entry> old_;
  std::array<std::deque<Object*>, 2> queues_;    // by FinalizerKind
  std::unordered_map<Object*, size_t> repeats_;  // registrations of a listed object beyond its first
};

}  // namespace cilbridge::gc
