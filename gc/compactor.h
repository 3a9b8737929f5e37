#pragma once

#include <vector>

#include "gc/hidden_references.h"
#include "gc/mark_stack.h"
#include "gc/spaces.h"
#include "gc/tracer.h"

namespace cilbridge::gc {

// A full collection, which needs no free memory. Marking rebuilds the start bits and sets a bit for each live word.
// The objects of sparse blocks then slide down through those same blocks. All that start in one card move together, so
// a new address is the card's destination plus the live words before the object, and one pass moves and updates.
class Compactor final : public Tracer {
 public:
  Compactor(Spaces& spaces, bool isExhaustive, size_t survivorCapacity, HiddenReferences* hidden);

  void pin(Object* object) override;
  void keepAlive(Object* object) override;
  void trace() override;
  [[nodiscard]] bool isLive(Object* object) const override {
    return !blocks_.cards().covers(object) || blocks_.starts().test(blocks_.wordOf(object));
  }
  void plan() override;
  [[nodiscard]] Object* newAddress(Object* object) const override;
  void finish() override;

 private:
  // Where the objects of the moving blocks of one generation go.
  struct Slide {
    Space space;
    std::vector<BlockIndex> sources;
    bool usesFreshBlocks = false;
    size_t nextSource = 0;
    std::byte* cursor = nullptr;
    std::byte* limit = nullptr;
  };

  void mark(Object* object);
  void scan(Object* object);
  void scanHidden(Object* object);

  bool sweepOrAge(BlockIndex index);
  [[nodiscard]] bool shouldMove(BlockIndex index) const;
  void planSlide(Slide& slide);
  void planBlock(BlockIndex index, Slide& slide);
  std::byte* place(size_t size, Slide& slide);

  [[nodiscard]] Object* forward(Object* object) const;
  void updateSlots(Object* object, bool isOldObject);
  void updateBlock(BlockIndex index);
  void moveBlock(BlockIndex index);
  void settle(BlockIndex index);

  Spaces& spaces_;
  Blocks& blocks_;
  bool isExhaustive_;
  size_t survivorRoom_;
  HiddenReferences* hidden_;
  uint32_t hiddenFlag_;  // zero if there are none
  std::vector<Object*> hiddenTargets_;
  std::vector<BlockIndex> runs_;
  std::vector<BlockIndex> freshBlocks_;
  MarkStack unscanned_;
};

}  // namespace cilbridge::gc
