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
constexpr size_t kLeastCrampedNursery = 256 * kKibibyte;
constexpr size_t kNurseryToSurvivors = 4;
constexpr size_t kLeastSurvivorBytes = kMebibyte;

// The nursery doubles when more than one part in kGrowRatio is traced, and shrinks below one part in kShrinkRatio.
constexpr size_t kGrowRatio = 32;
constexpr size_t kShrinkRatio = 256;

// The old generation may double up to this size, and grow by that much, or by a third if that is more, beyond it.
constexpr size_t kDoublingLimit = 96 * kMebibyte;
constexpr size_t kLiveToGrowth = 3;
constexpr size_t kLeastOldGrowth = 32 * kMebibyte;
constexpr size_t kLeastExternalGrowth = 32 * kMebibyte;

// A cycle ends, caught up or not, when this many allowances are used. All must fit in the room under the limit.
constexpr size_t kOverdueGrowths = 2;
constexpr size_t kRoomToGrowth = 3;
// While less than this many least allowances are live, a full pause is not much longer than a minor one can be.
constexpr size_t kGrowthsWorthACycle = 2;
// Gaps that add up to more than this many allowances would not be filled, so their memory is better given back.
constexpr size_t kFragmentedGrowths = 3;
constexpr size_t kMinorsPerStressedCycle = 16;

}  // namespace

Policy::Policy(const Spaces& spaces, const MarkingCycle& cycle, size_t limitBytes, size_t fixedNurseryBytes)
    : spaces_(spaces),
      blocks_(spaces.blocks),
      cycle_(cycle),
      largestLimit_(std::min<size_t>(limitBytes, blocks_.cards().heapSize)),
      limit_(largestLimit_) {
  const size_t cache = std::clamp(lastLevelCacheSize(), kLeastAssumedCache, kMostAssumedCache);
  const bool isFixed = fixedNurseryBytes != 0;
  largestNursery_ = std::min(isFixed ? fixedNurseryBytes : cache, limit_ / kLimitToLargestNursery);
  smallestNursery_ = isFixed ? largestNursery_ : std::min(cache / kCacheToSmallestNursery, largestNursery_);
  nursery_ = smallestNursery_;
  leastGrowth_ = isFixed ? std::min(fixedNurseryBytes, kLeastOldGrowth) : kLeastOldGrowth;
  afterFull();
}

size_t Policy::survivorBytes() const {
  return mostSurvives_ ? kLeastSurvivorBytes : std::max(nursery_ / kNurseryToSurvivors, kLeastSurvivorBytes);
}

size_t Policy::expectedBytes() const {
  if (!mostSurvives_) return 0;
  const size_t wanted = 2 * nursery_ - std::min(nursery_, spaces_.unopenedBytes());
  return std::min(wanted, limit_ - std::min(limitBytes(), blocks_.usedBytes()));
}

size_t Policy::retainedBytes() const {
  const size_t expected = oldFloor_ + growth_;
  return std::max(nursery_, lastEden_) + nursery_ + (expected - std::min(expected, oldBlockBytes()));
}

bool Policy::hasGrown(size_t times) const {
  const size_t externalGrowth = std::max({externalFloor_, growth_, kLeastExternalGrowth});
  return oldBytes() >= oldFloor_ + times * growth_ || (external_ - externalFloor_) / times >= externalGrowth;
}

bool Policy::prefersCycle() const { return oldFloor_ >= kGrowthsWorthACycle * leastGrowth_; }

bool Policy::isFullDue() const { return isFragmented_ || (hasGrown(1) && !prefersCycle()); }

bool Policy::startsCycle() const {
  if (cycle_.isActive()) return false;
  return (hasGrown(1) && prefersCycle()) || (blocks_.isStressed() && minorCount_ % kMinorsPerStressedCycle == 0);
}

bool Policy::endsCycle() const { return cycle_.isActive() && (cycle_.hasCaughtUp() || hasGrown(kOverdueGrowths)); }

size_t Policy::markingQuota() const {
  if (blocks_.isStressed()) return SIZE_MAX;  // a store without the barrier shows only in an object that is marked
  // A cycle starts up to a nursery late, and the thread is not to blame for that.
  const size_t start = oldFloor_ + growth_ + std::min(nursery_, growth_ / 2);
  const size_t deadline = oldFloor_ + kOverdueGrowths * growth_;
  const size_t old = oldBytes();
  const double progress =
      static_cast<double>(std::clamp(old, start, deadline) - start) / static_cast<double>(deadline - start);
  return static_cast<size_t>(progress * static_cast<double>(old));
}

std::optional<CollectionKind> Policy::dueBefore(Placement placement, size_t bytes, size_t bufferCount) const {
  if (cycle_.isWaiting() && !blocks_.isStressed()) return CollectionKind::Minor;
  // Each thread holds a block that it may hardly have used. Near the limit, the nursery is whatever room is left.
  const size_t eden = blocks_.bytesIn(Space::Eden);
  const bool isNurseryFull = eden >= nursery_ + bufferCount * kBlockSize ||
                             (blocks_.usedBytes() + bytes > limit_ && eden >= bytes + kLeastCrampedNursery);
  if (placement == Placement::Movable && !isNurseryFull) return std::nullopt;
  if (isFullDue()) return CollectionKind::Full;
  if (placement == Placement::Movable || (hasGrown(1) && (startsCycle() || endsCycle()))) return CollectionKind::Minor;
  return std::nullopt;
}

void Policy::afterMinor(size_t edenBytes, size_t copiedBytes, size_t tracedBytes) {
  ++minorCount_;
  lastEden_ = edenBytes;
  if (edenBytes < nursery_ / 2) return;  // a collection on demand says little about survival
  mostSurvives_ = copiedBytes > edenBytes / 4 * 3;
  // When even the largest nursery lets little die, a smaller one costs little more, and halves the pauses.
  isSizeOfNoUse_ = mostSurvives_ && (isSizeOfNoUse_ || nursery_ == largestNursery_);
  if (isSizeOfNoUse_) {
    nursery_ = std::max(largestNursery_ / 2, smallestNursery_);
  } else if (tracedBytes > edenBytes / kGrowRatio) {
    nursery_ = std::min(nursery_ * 2, largestNursery_);
  } else if (tracedBytes < edenBytes / kShrinkRatio) {
    nursery_ = std::max(nursery_ / 4 * 3, smallestNursery_);
  }
}

void Policy::afterFull() {
  oldFloor_ = oldBytes();
  const size_t wanted = std::max({std::min(oldFloor_, kDoublingLimit), oldFloor_ / kLiveToGrowth, leastGrowth_});
  const size_t room = limit_ - std::min(limitBytes(), oldFloor_);
  growth_ = std::max(std::min(wanted, room / kRoomToGrowth), kBlockSize);
  isFragmented_ = false;
  externalFloor_ = external_;
  lastEden_ = 0;
}

void Policy::afterCycle() {
  afterFull();
  isFragmented_ = spaces_.unopenedBytes() > std::max(kFragmentedGrowths * growth_, oldFloor_ / 2);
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
