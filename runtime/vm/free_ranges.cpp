#include "runtime/vm/free_ranges.h"

namespace cilbridge::vm {

std::optional<size_t> FreeRanges::take(size_t size) {
  if (const auto hole = bySize_.lower_bound({size, 0}); hole != bySize_.end()) {
    const auto [available, start] = *hole;
    removeHole(start, available);
    if (available > size) addHole(start + size, available - size);
    return start;
  }
  if (size > end_ - unusedStart_) return std::nullopt;
  return std::exchange(unusedStart_, unusedStart_ + size);
}

void FreeRanges::give(size_t start, size_t size) {
  size_t end = start + size;
  if (const auto after = sizesByStart_.find(end); after != sizesByStart_.end()) {
    end += after->second;
    removeHole(after->first, after->second);
  }
  if (const auto next = sizesByStart_.lower_bound(start); next != sizesByStart_.begin()) {
    const auto [beforeStart, beforeSize] = *std::prev(next);
    if (beforeStart + beforeSize == start) {
      start = beforeStart;
      removeHole(beforeStart, beforeSize);
    }
  }
  if (end == unusedStart_) {
    unusedStart_ = start;
  } else {
    addHole(start, end - start);
  }
}

void FreeRanges::addHole(size_t start, size_t size) {
  sizesByStart_.emplace(start, size);
  bySize_.emplace(size, start);
}

void FreeRanges::removeHole(size_t start, size_t size) {
  sizesByStart_.erase(start);
  bySize_.erase({size, start});
}

}  // namespace cilbridge::vm
