#pragma once

#include <vector>

#include "gc/spaces.h"
#include "gc/tracer.h"

namespace cilbridge::gc {

// A minor collection. Copies live Eden objects to Survivor blocks and live Survivor objects to Old blocks. A pinned or
// large object stays where it is, and its block ages instead.
class Evacuator final : public Tracer {
 public:
  // Whether every young object could be copied. Must hold before an evacuator is made.
  static bool reserveRoom(Blocks& blocks);

  // With `promotesAll`, no object remains young.
  Evacuator(Spaces& spaces, size_t survivorCapacity, bool promotesAll);

  void pin(Object* object) override;
  void keepAlive(Object* object) override;
  void trace() override;
  [[nodiscard]] bool isLive(Object* object) const override;
  void plan() override {}
  [[nodiscard]] Object* newAddress(Object* object) const override;
  void finish() override;

  [[nodiscard]] size_t copiedBytes() const { return survivorBytes_ + promotedBytes_; }
  [[nodiscard]] size_t survivedBytes() const { return copiedBytes() + largeBytes_; }
  // The bytes of objects and cards that were looked at.
  [[nodiscard]] size_t tracedBytes() const;

 private:
  Object* evacuate(Object* object, Space space);
  void keepInPlace(Object* object);
  std::byte* allocateSurvivor(size_t size);
  std::byte* allocateOld(size_t size);
  bool openSurvivorBlock();
  void closeSurvivorBlock();

  void updateYoungSlot(Slot slot);
  void updateOldSlot(Slot slot);
  void drain();
  void updateFoundSlots();
  void scanDirtyCards();
  void scanCardsOf(BlockIndex index);
  void scanBetween(BlockIndex index, std::byte* begin, std::byte* end);

  Spaces& spaces_;
  Blocks& blocks_;
  std::vector<BlockIndex> condemned_;
  std::vector<Object*> unscanned_;
  std::vector<Object*> keptInPlace_;
  std::vector<Slot> foundSlots_;  // in dirty cards, with young targets
  bool areCardsScanned_ = false;

  std::byte* survivorCursor_ = nullptr;
  std::byte* survivorLimit_ = nullptr;
  size_t survivorBlocksLeft_;

  size_t survivorBytes_ = 0;
  size_t promotedBytes_ = 0;
  size_t largeBytes_ = 0;
  size_t cardBytes_ = 0;
};

}  // namespace cilbridge::gc
