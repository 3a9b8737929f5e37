#include "jit/x64/frame_layout.h"

#include "metadata/arena.h"
#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kWordSize = 8;
constexpr size_t kFrameAlignment = 16;
constexpr uint32_t kLargestFrame = 256 << 20;

bool startsZeroed(const Slot& slot) { return slot.isZeroed || !slot.pointers.empty(); }

vm::RootKind rootKindOf(const Slot& slot, const types::Scalar& pointer) {
  if (pointer.storage == Storage::Reference)
    return slot.isPinned ? vm::RootKind::PinnedReference : vm::RootKind::Reference;
  return slot.isPinned ? vm::RootKind::PinnedInterior : vm::RootKind::Interior;
}

}  // namespace

FrameLayout::FrameLayout(const Graph& graph) : offsets_(graph.slots.size()) {
  std::vector<bool> isUsed(graph.slots.size());
  bool movesStackPointer = false;
  for (const Block* block : graph.blocks) {
    for (const Value* value : block->values) {
      movesStackPointer |= value->op == Op::StackAllocate;
      for (const Value* operand : value->operands) {
        if (operand->op == Op::SlotAddress) isUsed[operand->slot->id] = true;
      }
    }
  }
  for (const Slot* slot : graph.slots) {
    if (isUsed[slot->id] && startsZeroed(*slot)) place(*slot);
  }
  zeroedSize_ = used_;
  for (const Slot* slot : graph.slots) {
    if (isUsed[slot->id] && !startsZeroed(*slot)) place(*slot);
  }
  if (movesStackPointer && !graph.handlers.empty()) savedStackPointer_ = newSpill(Kind::I64);
}

void FrameLayout::place(const Slot& slot) {
  if (!slot.incomingOffset) {
    if (slot.size > kLargestFrame - used_) fail(ErrorKind::InvalidProgram, "A method's frame is larger than 256 MB.");
    used_ += alignUp(slot.size, kWordSize);
  }
  const int32_t offset = slot.incomingOffset ? kFirstStackArgument + int32_t(*slot.incomingOffset) : -int32_t(used_);
  offsets_[slot.id] = offset;
  for (const types::Scalar& pointer : slot.pointers)
    roots_.push_back({offset + int32_t(pointer.offset), rootKindOf(slot, pointer)});
}

int32_t FrameLayout::newSpill(Kind kind) {
  used_ = alignUp(used_ + spillSizeOf(kind), isVector(kind) ? kFrameAlignment : kWordSize);
  return -int32_t(used_);
}

uint32_t FrameLayout::size() const { return alignUp(used_, kFrameAlignment); }

}  // namespace cilbridge::jit
