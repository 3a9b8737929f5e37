#include "gc/free_list.h"

namespace cilbridge::gc {
namespace {

// Small gaps that fit no request would pile up, and take as much memory to list as they hold.
constexpr size_t kSmallGap = 256;
constexpr size_t kMostSmallGapsInABin = 16384;

}  // namespace

void FreeList::add(std::span<std::byte> gap) {
  if (gap.size() < kMinObjectSize) return;
  auto& bin = bins_[std::bit_width(gap.size()) - 1];
  if (gap.size() >= kSmallGap || bin.size() < kMostSmallGapsInABin) bin.push_back(gap);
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
