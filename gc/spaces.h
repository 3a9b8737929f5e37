#pragma once

#include <deque>
#include <memory>

#include "gc/blocks.h"
#include "gc/free_list.h"
#include "gc/statistics.h"

namespace cilbridge::gc {

// The memory that allocation and all kinds of collection work on.
class Spaces {
 public:
  Spaces(size_t reservedBytes, bool stress);
  // Room for twice the limit, against fragmentation and for copying; less if the address space is short.
  static std::unique_ptr<Spaces> reserve(size_t limitBytes, bool stress);

  // Room for a promoted object, in a gap if one is at hand. A free block must have been reserved.
  std::byte* takeOld(size_t size) {
    std::byte* start = oldGaps_.take(size);
    return start != nullptr ? start : openOldBlocks(size);
  }
  // The room in Old blocks whose gaps have not been listed yet.
  [[nodiscard]] size_t unopenedBytes() const { return unopenedBytes_; }

  // Offers the gaps in a small block that a collection leaves in place to later allocation. Under stress, poisons them.
  void reclaimGaps(BlockIndex index);
  // A collection of the old generation ends with the first, then the second for each run that is left.
  void forgetContents();
  void noteContents(BlockIndex first);

  Blocks blocks;
  FreeList pinnedGaps;
  SpaceSizes sizes;  // generation 0 is counted by the allocator

  // Scratch for a collection of the old generation, zero otherwise.
  Bitmap marks;
  Mapping cardDestinations;

  Bitmap finalizerBits;

 private:
  struct SparseBlock {
    BlockIndex index;
    size_t freeBytes;
  };

  std::byte* openOldBlocks(size_t size);
  void poisonGaps(BlockIndex index);

  FreeList oldGaps_;
  // Finding gaps means reading the objects, so it waits until promotion is about to write between them.
  std::deque<SparseBlock> unopened_;
  size_t unopenedBytes_ = 0;
};

}  // namespace cilbridge::gc
