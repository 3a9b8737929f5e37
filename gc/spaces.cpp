#include "gc/spaces.h"

#include <algorithm>
#include <system_error>

#include "gc/heap.h"
#include "gc/system_memory.h"

namespace cilbridge::gc {

Spaces::Spaces(size_t reservedBytes, bool stress)
    : blocks(reservedBytes, stress),
      liveWords(reservedBytes / kWordSize),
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

void Spaces::reclaimGaps(BlockIndex index) {
  const Space space = blocks.space(index);
  if (!blocks.isStressed() && !isOld(space)) return;
  for (const std::span<std::byte> gap : blocks.holes(index)) {
    if (!blocks.isStressed()) {
      (space == Space::Pinned ? pinnedGaps : oldGaps).add(gap);
    } else if (std::any_of(gap.begin(), gap.end(), [](std::byte value) { return value != kPoison; })) {
      std::fill(gap.begin(), gap.end(), kPoison);
    } else if (space == Space::Pinned) {
      pinnedGaps.add(gap);  // it has lain poisoned since an earlier collection
    }
  }
}

}  // namespace cilbridge::gc
