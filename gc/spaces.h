#pragma once

#include <memory>

#include "gc/blocks.h"
#include "gc/free_list.h"
#include "gc/statistics.h"

namespace cilbridge::gc {

// The memory that allocation and both kinds of collection work on.
struct Spaces {
  // Promotion skips smaller gaps, to keep objects that are promoted together near each other.
  static constexpr size_t kSmallestOldGap = 512;

  Spaces(size_t reservedBytes, bool stress);
  // Room for twice the limit, against fragmentation and for copying; less if the address space is short.
  static std::unique_ptr<Spaces> reserve(size_t limitBytes, bool stress);

  // Offers the gaps in a small block that a collection leaves in place to later allocation. Under stress, poisons them.
  void reclaimGaps(BlockIndex index);

  Blocks blocks;
  FreeList oldGaps{kSmallestOldGap};
  FreeList pinnedGaps{kMinObjectSize};
  SpaceSizes sizes;  // generation 0 is counted by the allocator

  // Scratch for a full collection, zero otherwise.
  Bitmap liveWords;
  Mapping cardDestinations;

  Bitmap finalizerBits;
};

}  // namespace cilbridge::gc
