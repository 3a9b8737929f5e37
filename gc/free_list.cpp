#include "gc/free_list.h"

namespace cilbridge::gc {

void FreeList::add(std::span<std::byte> gap) {
  if (gap.size() >= smallestGap_) bins_[std::bit_width(gap.size()) - 1].push_back(gap);
}

void FreeList::clear() {
  cursor_ = limit_ = nullptr;
  for (auto& bin : bins_) bin.clear();
}

bool FreeList::openGap(size_t size) {
  // Only the first bin can hold gaps that are too small. Trying its last one reuses what a like object left.
  for (size_t index = std::bit_width(size) - 1; index < bins_.size(); ++index) {
    auto& bin = bins_[index];
    if (bin.empty() || bin.back().size() < size) continue;
    const std::span<std::byte> gap = bin.back();
    bin.pop_back();
    add({cursor_, limit_});
    cursor_ = gap.data();
    limit_ = cursor_ + gap.size();
    return true;
  }
  return false;
}

}  // namespace cilbridge::gc
