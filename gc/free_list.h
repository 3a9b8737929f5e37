#pragma once

#include <array>
#include <bit>
#include <span>
#include <vector>

#include "gc/blocks.h"

namespace cilbridge::gc {

// Bump allocation through the gaps in the blocks of one old space. Nothing is written into a gap.
class FreeList {
 public:
  // Null if no gap fits. The memory is not zeroed.
  std::byte* take(size_t size) {
    if (size > static_cast<size_t>(limit_ - cursor_) && !openGap(size)) return nullptr;
    std::byte* start = cursor_;
    cursor_ += size;
    return start;
  }

  void add(std::span<std::byte> gap);
  void clear();

 private:
  bool openGap(size_t size);

  std::byte* cursor_ = nullptr;
  std::byte* limit_ = nullptr;
  std::array<std::vector<std::span<std::byte>>, std::bit_width(kBlockSize)> bins_;  // bin n: at least 2^n bytes
};

}  // namespace cilbridge::gc
