#include "gc/evacuator.h"

#include <cstring>
#include <utility>

#include "gc/slots.h"

namespace cilbridge::gc {
namespace {

// Tags in the type pointer of a condemned object that is live.
constexpr uintptr_t kForwardedTag = 1;  // the rest is the address of its copy
constexpr uintptr_t kInPlaceTag = 2;
constexpr uintptr_t kAllTags = kForwardedTag | kInPlaceTag;

uintptr_t tagOf(const Object* object) { return reinterpret_cast<uintptr_t>(object->shape) & kAllTags; }

template <typename T>
T* withoutTag(const Object* object) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(object->shape) & ~kAllTags);
}

void setTagged(Object* object, const void* pointer, uintptr_t tag) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  object->shape = reinterpret_cast<const Shape*>(reinterpret_cast<uintptr_t>(pointer) | tag);
}

// For a live object at its final address.
bool remainsYoung(Space space) { return space == Space::Survivor || space == Space::CondemnedEden; }

// Most objects are too small to repay a call to memcpy.
[[gnu::always_inline]] inline void copyObject(std::byte* to, const std::byte* from, size_t size) {
  constexpr size_t kStep = 16;
  constexpr size_t kLargestInline = 128;
  if (size > kLargestInline) {
    std::memcpy(to, from, size);
    return;
  }
  for (size_t offset = 0; offset + kStep < size; offset += kStep) std::memcpy(to + offset, from + offset, kStep);
  std::memcpy(to + size - kStep, from + size - kStep, kStep);
}

constexpr ptrdiff_t kCacheLine = 64;

// The objects that one refers to were mostly made just before or after it.
[[gnu::always_inline]] inline void prefetchNeighbours(const Object* object) {
  constexpr ptrdiff_t kReach = 4 * kCacheLine;
  for (ptrdiff_t offset = -kReach; offset <= kReach; offset += kCacheLine)
    __builtin_prefetch(object->address() + offset, 1);
}

// Survivors tend to lie together, but are visited in an order too irregular for the processor to follow.
[[gnu::always_inline]] inline void prefetchAround(const Object* object) {
  constexpr size_t kDistance = 1024;
  __builtin_prefetch(object->address() + kDistance, 1);
  __builtin_prefetch(object->address() - kDistance, 1);
}

}  // namespace

bool Evacuator::reserveRoom(Blocks& blocks) {
  // A block is left only when it is more than half full, except the last one of each of the two destinations.
  return blocks.reserve(2 * blocks.youngRunCount() + 2);
}

Evacuator::Evacuator(Spaces& spaces, size_t survivorCapacity, bool promotesAll)
    : spaces_(spaces),
      blocks_(spaces.blocks),
      condemned_(blocks_.takeYoungRuns()),
      survivorBlocksLeft_(survivorCapacity / kBlockSize) {
  for (const BlockIndex index : condemned_) {
    const bool isFirstTime = blocks_.space(index) == Space::Eden && !promotesAll;
    blocks_.assign(index, isFirstTime ? Space::CondemnedEden : Space::CondemnedSurvivor);
  }
}

inline std::byte* Evacuator::allocateSurvivor(size_t size) {
  if (size > static_cast<size_t>(survivorLimit_ - survivorCursor_) &&
      (survivorBlocksLeft_ == 0 || !openSurvivorBlock())) {
    return nullptr;
  }
  std::byte* start = survivorCursor_;
  survivorCursor_ += size;
  survivorBytes_ += size;
  return start;
}

inline std::byte* Evacuator::allocateOld(size_t size) {
  std::byte* start = spaces_.takeOld(size);
  blocks_.starts().set(blocks_.wordOf(Object::startingAt(start)));
  promotedBytes_ += size;
  return start;
}

[[gnu::always_inline]] inline Object* Evacuator::evacuate(Object* object, Space space) {
  if (const uintptr_t tag = tagOf(object); tag != 0) return tag == kForwardedTag ? withoutTag<Object>(object) : object;
  prefetchAround(object);
  const size_t size = object->size();
  if (size > kMaxSmallSize) [[unlikely]] {
    keepInPlace(object);
    return object;
  }
  const bool containsReferences = object->shape->containsReferences();
  std::byte* start = space == Space::CondemnedEden ? allocateSurvivor(size) : nullptr;
  if (start == nullptr) start = allocateOld(size);
  copyObject(start, object->start(), size);
  Object* copy = Object::startingAt(start);
  setTagged(object, copy, kForwardedTag);
  if (containsReferences) unscanned_.push_back(copy);
  noteLive(object);
  return copy;
}

[[gnu::always_inline]] inline void Evacuator::updateYoungSlot(Slot slot) {
  Object* target = slot.load();
  const Space space = blocks_.spaceOf(target);
  if (isCondemned(space)) slot.store(evacuate(target, space));
}

[[gnu::always_inline]] inline void Evacuator::updateOldSlot(Slot slot) {
  Object* target = slot.load();
  Space space = blocks_.spaceOf(target);
  if (!isYoung(space)) return;
  if (isCondemned(space)) {
    target = evacuate(target, space);
    slot.store(target);
    space = blocks_.space(blocks_.indexOf(target));
  }
  if (remainsYoung(space)) *blocks_.cards().cardOf(slot.address()) = kDirtyCard;
}

void Evacuator::keepInPlace(Object* object) {
  const BlockIndex index = blocks_.indexOf(object);
  Block& block = blocks_[index];
  if (!block.stays) {
    block.stays = true;
    block.liveBytes = 0;
    blocks_.clearStarts(index);
    blocks_.clearCards(index);
  }
  if (block.isLarge) {
    largeBytes_ += object->size();
  } else {
    blocks_.starts().set(blocks_.wordOf(object));
    block.liveBytes += static_cast<uint32_t>(object->size());
    (remainsYoung(blocks_.space(index)) ? survivorBytes_ : promotedBytes_) += object->size();
  }
  setTagged(object, object->shape, kInPlaceTag);
  keptInPlace_.push_back(object);
  unscanned_.push_back(object);
  noteLive(object);
}

bool Evacuator::openSurvivorBlock() {
  const auto index = blocks_.acquire(Space::Survivor);
  if (!index) return false;
  closeSurvivorBlock();
  --survivorBlocksLeft_;
  survivorCursor_ = blocks_.begin(*index);
  survivorLimit_ = survivorCursor_ + kBlockSize;
  return true;
}

void Evacuator::closeSurvivorBlock() {
  if (survivorLimit_ == nullptr) return;
  const std::byte* begin = survivorLimit_ - kBlockSize;
  blocks_[blocks_.indexOf(begin)].filledBytes = static_cast<uint32_t>(survivorCursor_ - begin);
}

void Evacuator::pin(Object* object) {
  if (!isLive(object)) keepInPlace(object);
}

void Evacuator::keepAlive(Object* object) { updateYoungSlot(Slot(&object)); }

bool Evacuator::isLive(Object* object) const { return !isCondemned(blocks_.spaceOf(object)) || tagOf(object) != 0; }

Object* Evacuator::newAddress(Object* object) const {
  const bool moved = isCondemned(blocks_.spaceOf(object)) && tagOf(object) == kForwardedTag;
  return moved ? withoutTag<Object>(object) : object;
}

void Evacuator::trace() {
  drain();
  if (!std::exchange(areCardsScanned_, true)) scanDirtyCards();
}

[[gnu::flatten]] void Evacuator::drain() {
  while (!unscanned_.empty()) {
    Object* object = unscanned_.back();
    unscanned_.pop_back();
    const Shape& shape = *withoutTag<const Shape>(object);
    if (remainsYoung(blocks_.space(blocks_.indexOf(object)))) {
      forEachSlot(object, shape, [this](Slot slot) { updateYoungSlot(slot); });
    } else {
      forEachSlot(object, shape, [this](Slot slot) { updateOldSlot(slot); });
    }
  }
}

// All that a slot leads to is copied before the next one's turn. What is linked then lies together, and if it dies
// together it leaves one gap.
void Evacuator::updateFoundSlots() {
  constexpr size_t kLookAhead = 6;
  for (size_t i = 0; i < foundSlots_.size(); ++i) {
    if (i + kLookAhead < foundSlots_.size()) prefetchNeighbours(foundSlots_[i + kLookAhead].load());
    updateOldSlot(foundSlots_[i]);
    drain();
  }
  foundSlots_.clear();
}

void Evacuator::scanDirtyCards() {
  constexpr size_t kBatchSize = 512;
  for (BlockIndex index = 0, end = blocks_.end(); index < end; ++index) {
    if (isOld(blocks_.space(index)) && blocks_.hasDirtyCard(index)) scanCardsOf(index);
    if (foundSlots_.size() >= kBatchSize) updateFoundSlots();
  }
  updateFoundSlots();
}

void Evacuator::scanCardsOf(BlockIndex index) {
  std::byte* begin = blocks_.begin(index);
  uint8_t* cards = blocks_.cards().cardOf(begin);
  for (size_t first = 0; first < kCardsPerBlock;) {
    const auto* dirty = static_cast<uint8_t*>(std::memchr(cards + first, kDirtyCard, kCardsPerBlock - first));
    if (dirty == nullptr) return;
    first = static_cast<size_t>(dirty - cards);
    size_t last = first;
    for (; last < kCardsPerBlock && cards[last] != 0; ++last) cards[last] = 0;
    cardBytes_ += (last - first) * kCardSize;
    scanBetween(index, begin + first * kCardSize, begin + last * kCardSize);
    first = last;
  }
}

[[gnu::flatten]] void Evacuator::scanBetween(BlockIndex index, std::byte* begin, std::byte* end) {
  for (size_t offset = 0; offset < kCardSize; offset += kCacheLine) __builtin_prefetch(begin + offset);

  const auto note = [this](Slot slot) {
    if (isYoung(blocks_.spaceOf(slot.load()))) foundSlots_.push_back(slot);
  };
  if (blocks_[index].isLarge) {
    forEachSlotBetween(blocks_.largeObject(index), begin, end, note);
  } else {
    blocks_.forEachObjectSlot(blocks_.starts(), begin, end, note);
  }
}

size_t Evacuator::tracedBytes() const {
  // Scanning costs a fraction of copying, and a clean card costs about as much as one byte of a dirty one.
  constexpr size_t kScanDiscount = 4;
  const size_t cleanCards = blocks_.bytesIn(Space::Old) / kCardSize;
  return copiedBytes() + (cardBytes_ + cleanCards) / kScanDiscount;
}

void Evacuator::finish() {
  closeSurvivorBlock();
  for (Object* object : keptInPlace_) object->shape = withoutTag<const Shape>(object);
  for (const BlockIndex index : condemned_) {
    Block& block = blocks_[index];
    if (block.stays) {
      block.stays = false;
      blocks_.assign(index, remainsYoung(blocks_.space(index)) ? Space::Survivor : Space::Old);
      if (!block.isLarge) spaces_.reclaimGaps(index);
      block.liveBytes = 0;  // a marking cycle counts from here
    } else {
      if (block.isLarge) spaces_.sizes.large -= blocks_.largeObject(index)->size();
      blocks_.release(index);
    }
  }
  spaces_.sizes.generations[1] = survivorBytes_;
  spaces_.sizes.generations[2] += promotedBytes_;
}

}  // namespace cilbridge::gc
