#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "gc/heap.h"
#include "gc/policy.h"
#include "gc/spaces.h"

namespace cilbridge::gc {

// The slow path of allocation, and the threads' buffers.
class Allocator {
 public:
  // Zeroed memory; or the collection to run first; or neither.
  struct Grant {
    std::byte* start = nullptr;
    std::optional<CollectionKind> collection;
  };

  Allocator(Spaces& spaces, const Policy& policy, std::mutex& heapLock)
      : spaces_(spaces), blocks_(spaces.blocks), policy_(policy), heapLock_(heapLock) {}

  // Takes the heap's lock when it needs it.
  Grant allocate(AllocationBuffer& buffer, size_t size, Placement placement);

  // For the rest, the caller holds the heap's lock.
  void attach(AllocationBuffer& buffer) { buffers_.push_back(&buffer); }
  void detach(AllocationBuffer& buffer);
  // Records how far each buffer has filled its block, so that the block can be walked.
  void publishBuffers();
  // Empties all buffers for a collection. Returns the bytes of generation 0, which starts again from zero.
  size_t retireBuffers();

  [[nodiscard]] size_t edenBytes() const { return edenBytes_.load(std::memory_order_relaxed); }
  [[nodiscard]] uint64_t allocatedBytes() const { return settledBytes_ + edenBytes(); }

 private:
  Grant allocateInBuffer(AllocationBuffer& buffer, size_t size);
  Grant allocatePinned(AllocationBuffer& buffer, size_t size);
  Grant allocateLarge(AllocationBuffer& buffer, size_t size, Placement placement);
  Grant acquireBlocks(AllocationBuffer& buffer, size_t size, Placement placement);
  void publish(const AllocationBuffer& buffer);
  void retire(AllocationBuffer& buffer);

  Spaces& spaces_;
  Blocks& blocks_;
  const Policy& policy_;
  std::mutex& heapLock_;
  std::vector<AllocationBuffer*> buffers_;
  std::atomic<size_t> edenBytes_ = 0;
  uint64_t settledBytes_ = 0;  // all that was allocated and is not in edenBytes_
};

}  // namespace cilbridge::gc
