#pragma once

#include <vector>

#include "gc/hidden_references.h"
#include "gc/mark_stack.h"
#include "gc/spaces.h"
#include "gc/tracer.h"

namespace cilbridge::gc {

// Marks the old generation while the program changes it, then frees what is unmarked. Nothing moves.
//
// Young objects are ignored, and an object that becomes old starts unmarked. What keeps this sound is the write
// barrier: a marked object that gets a new reference, or holds a young one, has a dirty card, and is scanned again.
class Marker final : public Tracer {
 public:
  // The world must be stopped.
  explicit Marker(Spaces& spaces);
  ~Marker();
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;

  // May run beside the program, but not beside a collection. Does some tens of microseconds of work; false if the pass
  // is complete, which is when all that is marked has been scanned and each changed card has been looked at once.
  bool step();

  // For the rest, the world must be stopped.
  [[nodiscard]] size_t scannedBytes() const { return scannedBytes_; }
  void startPass() { nextBlock_ = 0; }
  // Before each minor collection, which cleans the cards.
  void noteDirtyCards();
  // Marks what the objects found so far hold through hidden references. These can change without a barrier.
  void askAgain(HiddenReferences& hidden);
  // Before the last trace, for which the young generation must be empty.
  void startLastPass(HiddenReferences* hidden);

  void pin(Object* object) override { keepAlive(object); }
  void keepAlive(Object* object) override;
  void trace() override;
  [[nodiscard]] bool isLive(Object* object) const override {
    return !isOld(blocks_.spaceOf(object)) || spaces_.marks.test(blocks_.wordOf(object));
  }
  void plan() override {}
  [[nodiscard]] Object* newAddress(Object* object) const override { return object; }
  void finish() override;

 private:
  // The part of a large object that is still to be scanned.
  struct Remainder {
    Object* object;
    std::byte* begin;
    std::byte* end;
  };

  void mark(Object* object);
  void scan(Object* object);
  void scanRemainder();
  void scanChangedCards(BlockIndex index);
  void scanCard(size_t card);
  void askAboutNewHolders(HiddenReferences& hidden);

  Spaces& spaces_;
  Blocks& blocks_;
  MarkStack unscanned_;
  std::vector<Remainder> remainders_;
  size_t scannedBytes_ = 0;

  Bitmap changedCards_;
  BlockIndex nextBlock_ = 0;
  BlockIndex changedEnd_ = 0;

  std::vector<Object*> holders_;  // marked objects that may have hidden references
  size_t askedHolders_ = 0;
  HiddenReferences* hidden_ = nullptr;  // in the last pass
};

}  // namespace cilbridge::gc
