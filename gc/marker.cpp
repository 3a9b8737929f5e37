#include "gc/marker.h"

#include "gc/slots.h"

namespace cilbridge::gc {
namespace {

constexpr size_t kObjectsPerStep = 2048;
constexpr ptrdiff_t kRemainderBytesPerStep = 8 * kKibibyte;

}  // namespace

Marker::Marker(Spaces& spaces)
    : spaces_(spaces), blocks_(spaces.blocks), changedCards_(blocks_.cards().heapSize / kCardSize) {
  for (BlockIndex index = 0; index < blocks_.end(); ++index) blocks_[index].liveBytes = 0;
}

Marker::~Marker() { spaces_.marks.discardBelow(blocks_.end() * kWordsPerBlock); }

[[gnu::always_inline]] inline void Marker::mark(Object* object) {
  if (isLive(object)) return;
  spaces_.marks.set(blocks_.wordOf(object));
  unscanned_.push(object);
}

void Marker::keepAlive(Object* object) { mark(object); }

[[gnu::always_inline]] inline void Marker::scan(Object* object) {
  noteLive(object);
  const Shape& shape = *object->shape;
  if ((shape.flags & HiddenReferences::kShapeFlag) != 0) holders_.push_back(object);
  const size_t size = object->size();
  scannedBytes_ += size;
  if (size <= kMaxSmallSize) {
    blocks_[blocks_.indexOf(object)].liveBytes += static_cast<uint32_t>(size);
    forEachSlot(object, shape, [this](Slot slot) { mark(slot.load()); });
  } else if (shape.containsReferences()) {
    remainders_.push_back({object, object->start(), object->start() + size});
  }
}

[[gnu::flatten]] bool Marker::step() {
  if (!unscanned_.isEmpty()) {
    unscanned_.drain([this](Object* object) { scan(object); }, kObjectsPerStep);
  } else if (!remainders_.empty()) {
    scanRemainder();
  } else if (nextBlock_ < changedEnd_) {
    scanChangedCards(nextBlock_++);
  } else {
    return false;
  }
  return true;
}

void Marker::scanRemainder() {
  Remainder& rest = remainders_.back();
  std::byte* end = rest.begin + std::min(rest.end - rest.begin, kRemainderBytesPerStep);
  forEachSlotBetween(rest.object, rest.begin, end, [this](Slot slot) { mark(slot.load()); });
  rest.begin = end;
  if (end == rest.end) remainders_.pop_back();
}

void Marker::noteDirtyCards() {
  changedEnd_ = blocks_.end();
  for (BlockIndex index = 0; index < changedEnd_; ++index) {
    if (!isOld(blocks_.space(index)) || !blocks_.hasDirtyCard(index)) continue;
    const uint8_t* cards = blocks_.cards().cardOf(blocks_.begin(index));
    for (size_t card = 0; card < kCardsPerBlock; ++card) {
      changedCards_.setIf(index * kCardsPerBlock + card, cards[card] == kDirtyCard);
    }
  }
}

void Marker::scanChangedCards(BlockIndex index) {
  const size_t end = (index + 1) * kCardsPerBlock;
  for (size_t card = index * kCardsPerBlock; (card = changedCards_.findNext(card, end)) < end; ++card) {
    changedCards_.clear(card);
    scanCard(card);
  }
}

// An unmarked object is left out: it is either dead, or will be scanned whole.
void Marker::scanCard(size_t card) {
  const BlockIndex index = card / kCardsPerBlock;
  std::byte* begin = blocks_.begin(0) + card * kCardSize;
  const auto visit = [this](Slot slot) { mark(slot.load()); };
  if (!blocks_[index].isLarge) {
    blocks_.forEachObjectSlot(spaces_.marks, begin, begin + kCardSize, visit);
  } else if (Object* object = blocks_.largeObject(index); isLive(object)) {
    forEachSlotBetween(object, begin, begin + kCardSize, visit);
  }
}

void Marker::askAgain(HiddenReferences& hidden) {
  askedHolders_ = 0;
  askAboutNewHolders(hidden);
}

void Marker::askAboutNewHolders(HiddenReferences& hidden) {
  std::vector<Object*> targets;
  for (; askedHolders_ < holders_.size(); ++askedHolders_) {
    targets.clear();
    hidden.listTargets(holders_[askedHolders_], targets);
    for (Object* target : targets) mark(target);
  }
}

void Marker::startLastPass(HiddenReferences* hidden) {
  startPass();
  hidden_ = hidden;
  askedHolders_ = 0;
  std::vector<Object*> roots;
  if (hidden_ != nullptr) hidden_->listRoots(roots);
  for (Object* root : roots) mark(root);
}

void Marker::trace() {
  do {
    while (step()) continue;
    if (hidden_ != nullptr) askAboutNewHolders(*hidden_);
  } while (!unscanned_.isEmpty());
}

void Marker::finish() {
  spaces_.forgetContents();
  for (const BlockIndex index : blocks_.runs()) {
    const Block& block = blocks_[index];
    if (block.isLarge ? !isLive(blocks_.largeObject(index)) : block.liveBytes == 0) {
      blocks_.release(index);
      continue;
    }
    if (!block.isLarge) blocks_.starts().copyWords(spaces_.marks, index * kWordsPerBlock, (index + 1) * kWordsPerBlock);
    spaces_.noteContents(index);
  }
}

}  // namespace cilbridge::gc
