#include "gc/compactor.h"

#include <cstring>

#include "gc/slots.h"

namespace cilbridge::gc {
namespace {

constexpr size_t kWordsPerCard = kCardSize / kWordSize;
static_assert(kWordsPerCard == Bitmap::kWordBits, "one word of a bitmap describes one card");

// Moving the objects of a fuller block would gain too little.
constexpr size_t kDenseBytes = kBlockSize / 8 * 7;

// std::popcount is a library call unless the build may assume the POPCNT instruction.
size_t countBits(uint64_t bits) {
  constexpr uint64_t kAll = ~uint64_t{0};
  bits -= (bits >> 1) & (kAll / 3);
  bits = (bits & (kAll / 5)) + ((bits >> 2) & (kAll / 5));
  bits = (bits + (bits >> 4)) & (kAll / 17);
  return (bits * (kAll / 255)) >> 56;
}

}  // namespace

Compactor::Compactor(Spaces& spaces, bool isExhaustive, size_t survivorCapacity, HiddenReferences* hidden)
    : spaces_(spaces),
      blocks_(spaces.blocks),
      isExhaustive_(isExhaustive),
      survivorRoom_(survivorCapacity),
      hidden_(hidden),
      hiddenFlag_(hidden != nullptr ? HiddenReferences::kShapeFlag : 0),
      runs_(blocks_.runs()) {
  blocks_.takeYoungRuns();
  for (const BlockIndex index : runs_) {
    blocks_.clearStarts(index);
    blocks_.clearCards(index);
    blocks_[index].liveBytes = 0;
  }
  if (hidden_ != nullptr) hidden_->listRoots(hiddenTargets_);
  for (Object* root : hiddenTargets_) keepAlive(root);
}

[[gnu::always_inline]] inline void Compactor::mark(Object* object) {
  if (isLive(object)) return;
  blocks_.starts().set(blocks_.wordOf(object));
  unscanned_.push(object);
}

[[gnu::always_inline]] inline void Compactor::scan(Object* object) {
  noteLive(object);
  if (const size_t size = object->size(); size <= kMaxSmallSize) {
    const size_t word = blocks_.wordOf(object);
    spaces_.marks.setRange(word, word + size / kWordSize);
    blocks_[word / kWordsPerBlock].liveBytes += static_cast<uint32_t>(size);
  }
  forEachSlot(object, *object->shape, [this](Slot slot) { mark(slot.load()); });
  if ((object->shape->flags & hiddenFlag_) != 0) [[unlikely]] {
    scanHidden(object);
  }
}

[[gnu::noinline]] void Compactor::scanHidden(Object* object) {
  hiddenTargets_.clear();
  hidden_->listTargets(object, hiddenTargets_);
  for (Object* target : hiddenTargets_) mark(target);
}

void Compactor::pin(Object* object) {
  if (!blocks_.cards().covers(object)) return;
  blocks_[blocks_.indexOf(object)].stays = true;
  mark(object);
}

void Compactor::keepAlive(Object* object) { mark(object); }

[[gnu::flatten]] void Compactor::trace() {
  unscanned_.drain([this](Object* object) { scan(object); });
}

void Compactor::plan() {
  std::erase_if(runs_, [this](BlockIndex index) { return !sweepOrAge(index); });
  for (const Space space : {Space::Survivor, Space::Old}) {
    Slide slide{space};
    for (const BlockIndex index : runs_) {
      if (blocks_.space(index) == space && shouldMove(index)) slide.sources.push_back(index);
    }
    planSlide(slide);
  }
}

// Returns whether anything in the run is live.
bool Compactor::sweepOrAge(BlockIndex index) {
  const Block& block = blocks_[index];
  if (block.isLarge ? !isLive(blocks_.largeObject(index)) : block.liveBytes == 0) {
    blocks_.release(index);
    return false;
  }
  const Space space = blocks_.space(index);
  if (space == Space::Eden && block.liveBytes <= survivorRoom_) {
    survivorRoom_ -= block.liveBytes;
    blocks_.assign(index, Space::Survivor);
  } else if (isYoung(space)) {
    blocks_.assign(index, Space::Old);
  }
  return true;
}

bool Compactor::shouldMove(BlockIndex index) const {
  const Block& block = blocks_[index];
  return !block.isLarge && !block.stays && (block.liveBytes < kDenseBytes || isExhaustive_ || blocks_.isStressed());
}

void Compactor::planSlide(Slide& slide) {
  // Under stress no object may keep its address, nor take one that another has just left.
  slide.usesFreshBlocks = blocks_.isStressed() && blocks_.reserve(2 * slide.sources.size());
  for (const BlockIndex index : slide.sources) planBlock(index, slide);
}

void Compactor::planBlock(BlockIndex index, Slide& slide) {
  Block& block = blocks_[index];
  block.moves = true;
  block.liveBytes = 0;  // from here on: what moves into it

  // A group is the objects that start in one card. Its last one may reach into later cards.
  auto* destinations = spaces_.cardDestinations.as<std::byte*>();
  size_t groupCard = 0;
  size_t groupWords = 0;
  size_t wordsBeforeGroup = 0;  // live words of its card that belong to the previous group
  const auto placeGroup = [&] {
    if (groupWords != 0) destinations[groupCard] = place(groupWords * kWordSize, slide) - wordsBeforeGroup * kWordSize;
  };
  for (size_t card = index * kCardsPerBlock; card < (index + 1) * kCardsPerBlock; ++card) {
    const uint64_t live = spaces_.marks.wordOf(card * kWordsPerCard);
    const uint64_t starts = blocks_.starts().wordOf(card * kWordsPerCard);
    const size_t continuing = countBits(live & (starts - 1) & ~starts);
    groupWords += continuing;
    if (starts == 0) continue;
    placeGroup();
    groupCard = card;
    wordsBeforeGroup = continuing;
    groupWords = countBits(live) - continuing;
  }
  placeGroup();
}

// Never ahead of the source: a group fits at least where it is now.
std::byte* Compactor::place(size_t size, Slide& slide) {
  if (size > static_cast<size_t>(slide.limit - slide.cursor)) {
    BlockIndex next = 0;
    if (slide.usesFreshBlocks) {
      next = blocks_.acquire(slide.space).value();  // NOLINT(bugprone-unchecked-optional-access): reserved
      blocks_.clearStarts(next);
      freshBlocks_.push_back(next);
    } else {
      next = slide.sources[slide.nextSource++];
    }
    slide.cursor = blocks_.begin(next);
    slide.limit = slide.cursor + kBlockSize;
  }
  std::byte* start = slide.cursor;
  slide.cursor += size;
  blocks_[blocks_.indexOf(start)].liveBytes += static_cast<uint32_t>(size);
  return start;
}

inline Object* Compactor::forward(Object* object) const {
  const size_t word = blocks_.wordOf(object);
  const size_t wordsBefore = countBits(spaces_.marks.wordOf(word) & (Bitmap::mask(word) - 1));
  return Object::startingAt(spaces_.cardDestinations.as<std::byte*>()[word / kWordsPerCard] + wordsBefore * kWordSize);
}

Object* Compactor::newAddress(Object* object) const {
  return blocks_.cards().covers(object) && blocks_[blocks_.indexOf(object)].moves ? forward(object) : object;
}

inline void Compactor::updateSlots(Object* object, bool isOldObject) {
  forEachSlot(object, *object->shape, [&](Slot slot) {
    Object* target = slot.load();
    if (!blocks_.cards().covers(target)) return;
    const BlockIndex index = blocks_.indexOf(target);
    if (blocks_[index].moves) slot.store(forward(target));
    if (isOldObject && isYoung(blocks_.space(index))) *blocks_.cards().cardOf(slot.address()) = kDirtyCard;
  });
}

[[gnu::flatten]] void Compactor::updateBlock(BlockIndex index) {
  const bool isOldBlock = isOld(blocks_.space(index));
  blocks_.starts().forEach(index * kWordsPerBlock, (index + 1) * kWordsPerBlock,
                           [&](size_t word) { updateSlots(blocks_.objectAtWord(word), isOldBlock); });
}

[[gnu::flatten]] void Compactor::moveBlock(BlockIndex index) {
  const bool isOldBlock = isOld(blocks_.space(index));
  Bitmap& starts = blocks_.starts();
  // An object never moves up within its block, so the bit that is set for it is not met again.
  starts.forEach(index * kWordsPerBlock, (index + 1) * kWordsPerBlock, [&](size_t word) {
    Object* object = blocks_.objectAtWord(word);
    Object* moved = forward(object);
    if (moved != object) std::memmove(moved->start(), object->start(), object->size());
    starts.clear(word);
    starts.set(blocks_.wordOf(moved));
    updateSlots(moved, isOldBlock);
  });
}

void Compactor::finish() {
  for (const BlockIndex index : runs_) {
    if (blocks_[index].moves) {
      moveBlock(index);
    } else {
      updateBlock(index);
    }
  }

  spaces_.forgetContents();
  blocks_.takeYoungRuns();
  runs_.insert(runs_.end(), freshBlocks_.begin(), freshBlocks_.end());
  for (const BlockIndex index : runs_) settle(index);

  spaces_.marks.discardBelow(blocks_.end() * kWordsPerBlock);
  spaces_.cardDestinations.discard(0, roundUp(blocks_.end() * kCardsPerBlock * sizeof(std::byte*), kHugePageSize));
}

void Compactor::settle(BlockIndex index) {
  Block& block = blocks_[index];
  block.moves = block.stays = false;
  if (!block.isLarge && block.liveBytes == 0) {
    blocks_.release(index);
    return;
  }
  blocks_.assign(index, blocks_.space(index));  // lists it again if it is young
  spaces_.noteContents(index);
}

}  // namespace cilbridge::gc
