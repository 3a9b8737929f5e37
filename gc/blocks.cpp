#include "gc/blocks.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "gc/heap.h"
#include "gc/helper_thread.h"

namespace cilbridge::gc {
namespace {

constexpr size_t kBlocksPerCommit = kHugePageSize / kBlockSize;
constexpr size_t kQuarantineBlocks = 32 * kMebibyte / kBlockSize;
constexpr size_t kBlocksWorthAThread = 4 * kMebibyte / kBlockSize;

}  // namespace

Blocks::Blocks(size_t reservedBytes, bool stress)
    : capacity_(reservedBytes / kBlockSize),
      stress_(stress),
      heap_(reservedBytes, Mapping::Access::None),
      cardMemory_(capacity_ * kCardsPerBlock, Mapping::Access::ReadWrite),
      blocks_(capacity_ * sizeof(Block), Mapping::Access::ReadWrite),
      spaces_(capacity_ * sizeof(Space), Mapping::Access::ReadWrite),
      starts_(capacity_ * kWordsPerBlock),
      available_(capacity_) {
  cards_.heapBase = reinterpret_cast<uintptr_t>(heap_.as());
  cards_.heapSize = capacity_ * kBlockSize;
  cards_.biasedCards = reinterpret_cast<uintptr_t>(cardMemory_.as()) - (cards_.heapBase >> kCardShift);
}

std::optional<BlockIndex> Blocks::acquire(Space space, size_t length, bool isLarge) {
  std::optional<BlockIndex> first = findFreeRun(length);
  if (!first) {
    if (!grow(length)) shrinkQuarantine(0);
    first = findFreeRun(length);
    if (!first) return std::nullopt;
  }
  for (size_t offset = 0; offset < length; ++offset) {
    Block& block = (*this)[*first + offset];
    if (block.isTouched) --touchedFree_;
    block = {.runOffset = static_cast<uint32_t>(offset), .isLarge = isLarge, .isTouched = block.isTouched};
    available_.clear(*first + offset);
  }
  (*this)[*first].runLength = static_cast<uint32_t>(length);
  assign(*first, space);
  if (isOld(space)) {
    clearCards(*first);
    clearStarts(*first);
  }
  return first;
}

std::optional<BlockIndex> Blocks::findFreeRun(size_t length) {
  firstAvailable_ = available_.findNext(firstAvailable_, end_);
  for (BlockIndex first = firstAvailable_; first + length <= end_;) {
    const BlockIndex taken = available_.findNext(first, first + length, false);
    if (taken == first + length) return first;
    first = available_.findNext(taken, end_);
  }
  return std::nullopt;
}

bool Blocks::grow(size_t count) {
  count = std::min(roundUp(count, kBlocksPerCommit), capacity_ - end_);
  if (count == 0 || !heap_.makeWritable(end_ * kBlockSize, count * kBlockSize)) return false;
  available_.setRange(end_, end_ + count);
  counts_[static_cast<size_t>(Space::Free)] += count;
  end_ += count;
  return true;
}

bool Blocks::reserve(size_t count) {
  const size_t available = bytesIn(Space::Free) / kBlockSize - quarantine_.size();
  if (available < count) grow(count - available);
  return bytesIn(Space::Free) / kBlockSize >= count;
}

void Blocks::assign(BlockIndex first, Space space) {
  const size_t length = (*this)[first].runLength;
  counts_[static_cast<size_t>(this->space(first))] -= length;
  counts_[static_cast<size_t>(space)] += length;
  std::fill_n(spaces_.as<Space>() + first, length, space);
  if (space == Space::Eden || space == Space::Survivor) young_.push_back(first);
}

void Blocks::release(BlockIndex first) {
  const size_t length = (*this)[first].runLength;
  assign(first, Space::Free);
  touchedFree_ += length;
  for (BlockIndex index = first; index < first + length; ++index) {
    (*this)[index] = {.isTouched = true};
    if (stress_) {
      std::fill_n(begin(index), kBlockSize, kPoison);
      quarantine_.push_back(index);
    } else {
      makeAvailable(index);
    }
  }
  shrinkQuarantine(kQuarantineBlocks);
}

void Blocks::makeAvailable(BlockIndex index) {
  available_.set(index);
  firstAvailable_ = std::min(firstAvailable_, index);
}

void Blocks::shrinkQuarantine(size_t count) {
  for (; quarantine_.size() > count; quarantine_.pop_front()) makeAvailable(quarantine_.front());
}

void Blocks::clearCards(BlockIndex first) {
  std::memset(cards_.cardOf(begin(first)), 0, (*this)[first].runLength * kCardsPerBlock);
}

bool Blocks::hasDirtyCard(BlockIndex index) const {
  const uint8_t* cards = cards_.cardOf(begin(index));
  uint64_t any = 0;
  for (size_t i = 0; i < kCardsPerBlock; i += sizeof any) {
    uint64_t group = 0;
    std::memcpy(&group, cards + i, sizeof group);
    any |= group;
  }
  return any != 0;
}

void Blocks::trim(size_t keptBytes) {
  // Quarantined blocks keep their poison. The highest blocks go first, since they are the last to be used again.
  const auto hasSurplus = [&] { return (touchedFree_ - quarantine_.size()) * kBlockSize > keptBytes; };
  if (hasSurplus()) preparer_ = {};  // or it would bring pages back
  for (BlockIndex last = end_; last > 0 && hasSurplus();) {
    BlockIndex first = last;
    while (first > 0 && hasSurplus() && available_.test(first - 1) && (*this)[first - 1].isTouched) {
      (*this)[--first].isTouched = false;
      --touchedFree_;
    }
    if (first < last) heap_.discard(first * kBlockSize, (last - first) * kBlockSize);
    last = std::min(first, last - 1);
  }
}

void Blocks::prepare(size_t bytes) {
  const size_t count = bytes / kBlockSize;
  if (count < touchedFree_ + kBlocksWorthAThread || isPreparing_ || !reserve(count)) return;
  std::vector<BlockIndex> untouched;
  BlockIndex index = firstAvailable_;
  for (size_t seen = 0; seen < count && (index = available_.findNext(index, end_)) < end_; ++seen, ++index) {
    if (!std::exchange((*this)[index].isTouched, true)) untouched.push_back(index);
  }
  touchedFree_ += untouched.size();
  isPreparing_ = true;
  preparer_ = startHelperThread([this, untouched = std::move(untouched)](const std::stop_token& stop) {
    for (size_t i = 0; i < untouched.size() && !stop.stop_requested(); ++i) {
      heap_.populate(untouched[i] * kBlockSize, kBlockSize);
    }
    isPreparing_ = false;
  });
  if (!preparer_.joinable()) isPreparing_ = false;
}

std::vector<BlockIndex> Blocks::runs() const {
  std::vector<BlockIndex> result;
  for (BlockIndex index = 0; index < end_; ++index) {
    if ((*this)[index].runLength != 0) result.push_back(index);
  }
  return result;
}

std::vector<BlockIndex> Blocks::takeYoungRuns() { return std::exchange(young_, {}); }

void Blocks::clearStarts(BlockIndex index) {
  starts_.clearWords(index * kWordsPerBlock, (index + 1) * kWordsPerBlock);
  (*this)[index].indexedBytes = (*this)[index].filledBytes = 0;
}

void Blocks::indexThrough(BlockIndex index, size_t offset) {
  Block& block = (*this)[index];
  const size_t wanted = std::min<size_t>(offset + 1, block.filledBytes);
  size_t next = block.indexedBytes;
  if (next >= wanted) return;
  const size_t firstWord = index * kWordsPerBlock;
  if (next == 0) starts_.clearWords(firstWord, firstWord + kWordsPerBlock);
  while (next < wanted) {
    const size_t word = firstWord + next / kWordSize;
    starts_.set(word);
    next += objectAtWord(word)->size();
  }
  block.indexedBytes = static_cast<uint32_t>(next);
}

Object* Blocks::findObject(const void* pointer) {
  // Measured from the header, a pointer just past an object still falls inside it, and so inside its block.
  const size_t offset = offsetOf(pointer) - kHeaderSize;
  const BlockIndex index = offset / kBlockSize;
  if (index >= end_ || space(index) == Space::Free) return nullptr;
  Object* object = nullptr;
  if ((*this)[index].isLarge) {
    object = largeObject(index);
  } else {
    indexThrough(index, offset % kBlockSize);
    const auto word = starts_.findPrevious(offset / kWordSize, index * kWordsPerBlock);
    if (!word) return nullptr;
    object = objectAtWord(*word);
  }
  return offset < offsetOf(object->start()) + object->size() ? object : nullptr;
}

}  // namespace cilbridge::gc
