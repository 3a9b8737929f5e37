#pragma once

#include <atomic>
#include <optional>

#include "gc/blocks.h"
#include "gc/heap.h"

namespace cilbridge::gc {

// Decides when to collect what, and how much free memory to keep.
class Policy {
 public:
  Policy(const Blocks& blocks, size_t limitBytes, size_t fixedNurseryBytes);

  [[nodiscard]] size_t limitBytes() const { return limit_; }
  [[nodiscard]] size_t nurseryBytes() const { return nursery_; }
  [[nodiscard]] size_t externalBytes() const { return external_; }
  // Survivors beyond this are promoted early: so many are likely to live on, and would only be copied twice.
  [[nodiscard]] size_t survivorBytes() const;
  // Free memory that will be needed again before the next full collection.
  [[nodiscard]] size_t retainedBytes() const;

  // The collection to run before taking more blocks for such an object, if one is due.
  [[nodiscard]] std::optional<CollectionKind> dueBefore(Placement placement, size_t bufferCount) const;
  [[nodiscard]] bool isFullDue() const;

  // `tracedBytes` is the work that a larger nursery would have spread over more allocation.
  void afterMinor(size_t edenBytes, size_t tracedBytes);
  void afterFull();

  // Zero is the limit that the heap was made with, which no other may exceed. False if the heap is already larger.
  bool setLimit(size_t bytes);

  void addExternal(size_t bytes);
  void removeExternal(size_t bytes);

 private:
  [[nodiscard]] size_t oldBytes() const { return blocks_.bytesIn(Space::Old) + blocks_.bytesIn(Space::Pinned); }

  const Blocks& blocks_;
  const size_t largestLimit_;
  std::atomic<size_t> limit_;  // read without the heap's lock
  size_t smallestNursery_;
  size_t largestNursery_;
  size_t nursery_;
  size_t lastEden_ = 0;
  size_t fullThreshold_ = 0;
  size_t external_ = 0;
  size_t externalFloor_ = 0;  // the least since the last full collection
};

}  // namespace cilbridge::gc
