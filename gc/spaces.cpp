#include "gc/spaces.h"

#include <algorithm>
#include <system_error>

#include "gc/heap.h"
#include "gc/system_memory.h"

namespace cilbridge::gc {
namespace {

// A block with less room is not worth searching for gaps.
constexpr size_t kLeastUsefulRoom = kBlockSize / 16;
// An object that fits none of the gaps in this many blocks gets a fresh block.
constexpr int kMostBlocksPerSearch = 4;

}  // namespace

Spaces::Spaces(size_t reservedBytes, bool stress)
    : blocks(reservedBytes, stress),
      marks(reservedBytes / kWordSize),
      cardDestinations(reservedBytes / kCardSize * sizeof(std::byte*), Mapping::Access::ReadWrite),
      finalizerBits(reservedBytes / kWordSize) {}

std::unique_ptr<Spaces> Spaces::reserve(size_t limitBytes, bool stress) {
  constexpr size_t kSmallestReservation = 16 * kMebibyte;
  const size_t allowance = addressSpaceAllowance();
  for (size_t size = std::min(2 * std::min(limitBytes, allowance) + kSmallestReservation, allowance);; size /= 2) {
    try {
      return std::make_unique<Spaces>(roundUp(size, kHugePageSize), stress);
    } catch (const std::system_error&) {
      if (size <= kSmallestReservation) throw;
    }
  }
}

std::byte* Spaces::openOldBlocks(size_t size) {
  for (int searched = 0; searched < kMostBlocksPerSearch && !unopened_.empty(); ++searched) {
    const SparseBlock block = unopened_.front();
    unopened_.pop_front();
    unopenedBytes_ -= block.freeBytes;
    blocks.forEachGap(block.index, [this](std::span<std::byte> gap) { oldGaps_.add(gap); });
    if (std::byte* start = oldGaps_.take(size)) return start;
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): reserved
  oldGaps_.add({blocks.begin(blocks.acquire(Space::Old).value()), kBlockSize});
  return oldGaps_.take(size);
}

void Spaces::reclaimGaps(BlockIndex index) {
  if (blocks.isStressed()) return poisonGaps(index);
  const size_t freeBytes = kBlockSize - blocks[index].liveBytes;
  if (blocks.space(index) == Space::Pinned) {
    blocks.forEachGap(index, [this](std::span<std::byte> gap) { pinnedGaps.add(gap); });
  } else if (blocks.space(index) == Space::Old && freeBytes >= kLeastUsefulRoom) {
    unopened_.push_back({index, freeBytes});
    unopenedBytes_ += freeBytes;
  }
}

void Spaces::poisonGaps(BlockIndex index) {
  blocks.forEachGap(index, [&](std::span<std::byte> gap) {
    if (std::any_of(gap.begin(), gap.end(), [](std::byte value) { return value != kPoison; })) {
      std::fill(gap.begin(), gap.end(), kPoison);
    } else if (blocks.space(index) == Space::Pinned) {
      pinnedGaps.add(gap);  // it has lain poisoned since an earlier collection
    }
  });
}

void Spaces::forgetContents() {
  sizes = {};
  pinnedGaps.clear();
  oldGaps_.clear();
  unopened_.clear();
  unopenedBytes_ = 0;
}

void Spaces::noteContents(BlockIndex first) {
  if (blocks[first].isLarge) {
    sizes.large += blocks.largeObject(first)->size();
    return;
  }
  const Space space = blocks.space(first);
  (space == Space::Pinned ? sizes.pinned : sizes.generations[isYoung(space) ? 1 : 2]) += blocks[first].liveBytes;
  reclaimGaps(first);
}

}  // namespace cilbridge::gc
