#pragma once

#include <atomic>
#include <optional>

#include "gc/heap.h"
#include "gc/marking_cycle.h"
#include "gc/spaces.h"

namespace cilbridge::gc {

// Decides when to collect what, and how much free memory to keep.
class Policy {
 public:
  Policy(const Spaces& spaces, const MarkingCycle& cycle, size_t limitBytes, size_t fixedNurseryBytes);

  [[nodiscard]] size_t limitBytes() const { return limit_; }
  [[nodiscard]] size_t nurseryBytes() const { return nursery_; }
  [[nodiscard]] size_t externalBytes() const { return external_; }
  // Survivors beyond this are promoted early: so many are likely to live on, and would only be copied twice.
  [[nodiscard]] size_t survivorBytes() const;
  // Free memory that will be needed again before the old generation is next collected.
  [[nodiscard]] size_t retainedBytes() const;
  // Free memory that the nursery and the next minor collection will use, while most objects survive.
  [[nodiscard]] size_t expectedBytes() const;

  // The collection to run before taking these bytes of blocks for such an object, if one is due.
  [[nodiscard]] std::optional<CollectionKind> dueBefore(Placement placement, size_t bytes, size_t bufferCount) const;
  // Whether a minor collection is to start a marking cycle, or to end the one in progress.
  [[nodiscard]] bool startsCycle() const;
  [[nodiscard]] bool endsCycle() const;
  // How much a cycle must have marked by now, if it is to catch up before it has to end.
  [[nodiscard]] size_t markingQuota() const;

  // `tracedBytes` is the work that a larger nursery would have spread over more allocation.
  void afterMinor(size_t edenBytes, size_t copiedBytes, size_t tracedBytes);
  void afterFull();
  void afterCycle();

  // Zero is the limit that the heap was made with, which no other may exceed. False if the heap is already larger.
  bool setLimit(size_t bytes);

  void addExternal(size_t bytes);
  void removeExternal(size_t bytes);

 private:
  [[nodiscard]] size_t oldBlockBytes() const { return blocks_.bytesIn(Space::Old) + blocks_.bytesIn(Space::Pinned); }
  // A gap that promotion has passed over counts as used.
  [[nodiscard]] size_t oldBytes() const { return oldBlockBytes() - spaces_.unopenedBytes(); }
  // Whether the old generation, or external memory, has grown by this many times its allowance.
  [[nodiscard]] bool hasGrown(size_t times) const;
  [[nodiscard]] bool prefersCycle() const;
  [[nodiscard]] bool isFullDue() const;

  const Spaces& spaces_;
  const Blocks& blocks_;
  const MarkingCycle& cycle_;
  const size_t largestLimit_;
  std::atomic<size_t> limit_;  // read without the heap's lock
  size_t smallestNursery_;
  size_t largestNursery_;
  size_t nursery_;
  size_t lastEden_ = 0;
  bool mostSurvives_ = false;
  bool isSizeOfNoUse_ = false;
  size_t minorCount_ = 0;

  size_t leastGrowth_;
  size_t oldFloor_ = 0;  // what the last collection of the old generation left
  size_t growth_ = 0;    // the allowance above that
  bool isFragmented_ = false;

  size_t external_ = 0;
  size_t externalFloor_ = 0;  // the least since the old generation was collected
};

}  // namespace cilbridge::gc
