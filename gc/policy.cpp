#include "gc/policy.h"

#include <algorithm>
#include <limits>

#include "gc/system_memory.h"

namespace cilbridge::gc {
namespace {

// Virtual machines report the whole socket's cache, or none.
constexpr size_t kLeastAssumedCache = 8 * kMebibyte;
constexpr size_t kMostAssumedCache = 32 * kMebibyte;
constexpr size_t kCacheToSmallestNursery = 8;
constexpr size_t kLimitToLargestNursery = 8;
constexpr size_t kNurseryToSurvivors = 4;
constexpr size_t kLeastSurvivorBytes = kMebibyte;

// The nursery doubles when more than one part in kGrowRatio is traced, and shrinks below one part in kShrinkRatio.
constexpr size_t kGrowRatio = 32;
constexpr size_t kShrinkRatio = 256;

// The old generation may double up to this size, and grow by half beyond it.
constexpr size_t kDoublingLimit = 256 * kMebibyte;
constexpr size_t kLeastOldGrowth = 32 * kMebibyte;
constexpr size_t kLeastExternalGrowth = 32 * kMebibyte;

}  // namespace

Policy::Policy(const Blocks& blocks, size_t limitBytes, size_t fixedNurseryBytes)
    : blocks_(blocks), largestLimit_(std::min<size_t>(limitBytes, blocks.cards().heapSize)), limit_(largestLimit_) {
  const size_t cache = std::clamp(lastLevelCacheSize(), kLeastAssumedCache, kMostAssumedCache);
  const bool isFixed = fixedNurseryBytes != 0;
  largestNursery_ = std::min(isFixed ? fixedNurseryBytes : cache, limit_ / kLimitToLargestNursery);
  smallestNursery_ = isFixed ? largestNursery_ : std::min(cache / kCacheToSmallestNursery, largestNursery_);
  nursery_ = smallestNursery_;
  afterFull();
}

size_t Policy::survivorBytes() const { return std::max(nursery_ / kNurseryToSurvivors, kLeastSurvivorBytes); }

size_t Policy::retainedBytes() const {
  return std::max(nursery_, lastEden_) + nursery_ + (fullThreshold_ - std::min(fullThreshold_, oldBytes()));
}

bool Policy::isFullDue() const {
  return oldBytes() >= fullThreshold_ || external_ - externalFloor_ >= std::max(externalFloor_, kLeastExternalGrowth);
}

std::optional<CollectionKind> Policy::dueBefore(Placement placement, size_t bufferCount) const {
  // Each thread holds a block that it may hardly have used.
  const bool isNurseryFull = blocks_.bytesIn(Space::Eden) >= nursery_ + bufferCount * kBlockSize;
  if (placement == Placement::Movable && !isNurseryFull) return std::nullopt;
  if (isFullDue()) return CollectionKind::Full;
  if (placement == Placement::Movable) return CollectionKind::Minor;
  return std::nullopt;
}

void Policy::afterMinor(size_t edenBytes, size_t tracedBytes) {
  lastEden_ = edenBytes;
  if (edenBytes < nursery_ / 2) return;  // a collection on demand says little about survival
  if (tracedBytes > edenBytes / kGrowRatio) {
    nursery_ = std::min(nursery_ * 2, largestNursery_);
  } else if (tracedBytes < edenBytes / kShrinkRatio) {
    nursery_ = std::max(nursery_ / 4 * 3, smallestNursery_);
  }
}

void Policy::afterFull() {
  const size_t live = oldBytes();
  const size_t wanted = std::max({std::min(live, kDoublingLimit), live / 2, kLeastOldGrowth});
  const size_t room = limit_ - std::min(limitBytes(), live);
  fullThreshold_ = live + std::max(std::min(wanted, room / 2), kBlockSize);
  externalFloor_ = external_;
  lastEden_ = 0;
}

bool Policy::setLimit(size_t bytes) {
  if (bytes != 0 && bytes < blocks_.usedBytes()) return false;
  limit_ = bytes != 0 ? std::min(bytes, largestLimit_) : largestLimit_;
  for (size_t* size : {&smallestNursery_, &nursery_, &largestNursery_}) {
    *size = std::min(*size, limit_ / kLimitToLargestNursery);
  }
  afterFull();
  return true;
}

void Policy::addExternal(size_t bytes) { external_ += std::min(bytes, std::numeric_limits<size_t>::max() - external_); }

void Policy::removeExternal(size_t bytes) {
  external_ -= std::min(bytes, external_);
  externalFloor_ = std::min(externalFloor_, external_);
}

}  // namespace cilbridge::gc
