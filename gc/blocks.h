#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "gc/barrier.h"
#include "gc/bitmap.h"
#include "gc/mapping.h"
#include "gc/object.h"
#include "gc/slots.h"

namespace cilbridge::gc {

inline constexpr size_t kBlockSize = 64 * kKibibyte;
inline constexpr size_t kWordsPerBlock = kBlockSize / kWordSize;
inline constexpr size_t kCardsPerBlock = kBlockSize / kCardSize;
// A larger object has a run of blocks to itself and never moves.
inline constexpr size_t kMaxSmallSize = kBlockSize / 2;

// What a block is used for. The condemned spaces exist only during a minor collection.
enum class Space : uint8_t { Free, Old, Pinned, Eden, Survivor, CondemnedEden, CondemnedSurvivor };

constexpr bool isOld(Space space) { return space == Space::Old || space == Space::Pinned; }
constexpr bool isYoung(Space space) { return space >= Space::Eden; }
constexpr bool isCondemned(Space space) { return space >= Space::CondemnedEden; }

using BlockIndex = size_t;

// All zero for a block that was never used.
struct Block {
  uint32_t runLength;  // in the first block of a run: how many blocks it has; otherwise 0
  uint32_t runOffset;  // how many blocks of its run come before this one
  // Young blocks are filled without start bits. Those in [indexedBytes, filledBytes) are still missing.
  uint32_t indexedBytes;
  uint32_t filledBytes;
  uint32_t liveBytes;  // while the old generation is collected
  bool isLarge;
  bool isTouched;  // may hold something other than zeroes
  bool stays;      // during a collection: holds a live object that cannot move
  bool moves;      // during a full collection
};

// The heap's address range, divided into blocks, and the tables that describe it. Not synchronized.
class Blocks {
 public:
  Blocks(size_t reservedBytes, bool stress);

  [[nodiscard]] const CardTable& cards() const { return cards_; }
  [[nodiscard]] bool isStressed() const { return stress_; }
  // A bit for each word of the heap, set where an object of a small block starts.
  [[nodiscard]] Bitmap& starts() { return starts_; }

  [[nodiscard]] size_t offsetOf(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - cards_.heapBase;
  }
  [[nodiscard]] size_t wordOf(Object* object) const { return offsetOf(object->start()) / kWordSize; }
  [[nodiscard]] Object* objectAtWord(size_t word) const { return Object::startingAt(heap_.as() + word * kWordSize); }
  [[nodiscard]] BlockIndex indexOf(const void* address) const { return offsetOf(address) / kBlockSize; }
  [[nodiscard]] std::byte* begin(BlockIndex index) const { return heap_.as() + index * kBlockSize; }
  [[nodiscard]] Block& operator[](BlockIndex index) const { return blocks_.as<Block>()[index]; }
  [[nodiscard]] Space space(BlockIndex index) const { return spaces_.as<Space>()[index]; }
  // Free for an address outside the heap.
  [[nodiscard]] Space spaceOf(const void* address) const {
    return cards_.covers(address) ? space(indexOf(address)) : Space::Free;
  }
  // The object of the large run that this block is part of.
  [[nodiscard]] Object* largeObject(BlockIndex index) const {
    return Object::startingAt(begin(index - (*this)[index].runOffset));
  }

  // No block from here on was ever used.
  [[nodiscard]] BlockIndex end() const { return end_; }
  [[nodiscard]] size_t bytesIn(Space space) const { return counts_[static_cast<size_t>(space)] * kBlockSize; }
  [[nodiscard]] size_t usedBytes() const { return end_ * kBlockSize - bytesIn(Space::Free); }
  [[nodiscard]] size_t committedBytes() const { return usedBytes() + touchedFree_ * kBlockSize; }

  // Takes the lowest run of free blocks, so that the nursery comes back to memory that is still in the cache.
  std::optional<BlockIndex> acquire(Space space, size_t length = 1, bool isLarge = false);
  // Makes sure that this many single blocks can be acquired.
  [[nodiscard]] bool reserve(size_t count);
  // These take the first block of a run.
  void assign(BlockIndex first, Space space);
  void release(BlockIndex first);
  void clearCards(BlockIndex first);
  [[nodiscard]] bool hasDirtyCard(BlockIndex index) const;
  // Gives free blocks beyond this amount back to the system.
  void trim(size_t keptBytes);
  // Has a thread take the page faults of the free blocks that will be used first, if there are many to take.
  void prepare(size_t bytes);

  // The first blocks of all runs in use, in address order.
  [[nodiscard]] std::vector<BlockIndex> runs() const;
  // Those of the young runs, and forgets them. `assign` adds a run when it becomes Eden or Survivor.
  std::vector<BlockIndex> takeYoungRuns();
  [[nodiscard]] size_t youngRunCount() const { return young_.size(); }

  // After this, the start bits alone say which objects the block holds.
  void clearStarts(BlockIndex index);
  // The object that a managed pointer belongs to, or null.
  Object* findObject(const void* pointer);

  // Calls visit(span) for each gap between the objects of a small block whose start bits are complete.
  template <typename Visit>
  void forEachGap(BlockIndex index, const Visit& visit) const {
    std::byte* end = begin(index);
    starts_.forEach(index * kWordsPerBlock, (index + 1) * kWordsPerBlock, [&](size_t word) {
      Object* object = objectAtWord(word);
      if (object->start() != end) visit(std::span(end, object->start()));
      end = object->start() + object->size();
    });
    if (end != begin(index + 1)) visit(std::span(end, begin(index + 1)));
  }

  // Calls visit(Slot) for each reference in some whole cards of one small block, of the objects that have their bit
  // set.
  template <typename Visit>
  [[gnu::always_inline]] void forEachObjectSlot(const Bitmap& objects, std::byte* begin, std::byte* end,
                                                const Visit& visit) const {
    const size_t beginWord = offsetOf(begin) / kWordSize;
    const size_t floor = indexOf(begin) * kWordsPerBlock;
    if (const auto word = beginWord != floor ? objects.findPrevious(beginWord - 1, floor) : std::nullopt) {
      forEachSlotBetween(objectAtWord(*word), begin, end, visit);
    }
    objects.forEach(beginWord, offsetOf(end) / kWordSize,
                    [&](size_t word) { forEachSlotBetween(objectAtWord(word), begin, end, visit); });
  }

 private:
  std::optional<BlockIndex> findFreeRun(size_t length);
  bool grow(size_t count);
  void makeAvailable(BlockIndex index);
  void shrinkQuarantine(size_t count);
  void indexThrough(BlockIndex index, size_t offset);

  size_t capacity_;
  bool stress_;
  Mapping heap_;
  Mapping cardMemory_;
  Mapping blocks_;
  Mapping spaces_;
  Bitmap starts_;
  Bitmap available_;
  CardTable cards_;

  BlockIndex end_ = 0;
  BlockIndex firstAvailable_ = 0;  // a lower bound
  size_t touchedFree_ = 0;
  std::array<size_t, static_cast<size_t>(Space::CondemnedSurvivor) + 1> counts_ = {};
  std::vector<BlockIndex> young_;
  std::deque<BlockIndex> quarantine_;  // under stress: free and poisoned, but not yet available
  std::atomic<bool> isPreparing_ = false;
  std::jthread preparer_;  // last, so that it stops first
};

}  // namespace cilbridge::gc
