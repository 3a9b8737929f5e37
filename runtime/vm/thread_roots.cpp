#include "runtime/vm/thread_roots.h"

#include <bit>

#include "metadata/error.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

void reportFrameSlots(gc::RootVisitor& visitor, std::byte* frame, std::span<const FrameRoot> roots) {
  for (const FrameRoot root : roots) reportSlot(visitor, frame + root.offset, root.kind);
}

void reportRegisters(gc::RootVisitor& visitor, const FrameCursor& cursor, unsigned mask, RootKind kind) {
  CILBRIDGE_CHECK(mask == 0 || cursor.registers() != nullptr,
                  cursor.code().method->displayName() + " keeps a reference in a register across a call");
  for (; mask != 0; mask &= mask - 1) reportSlot(visitor, cursor.registers() + std::countr_zero(mask), kind);
}

}  // namespace

void reportFrame(gc::RootVisitor& visitor, const FrameCursor& cursor) {
  const CompiledMethod& code = cursor.code();
  if (const types::LoadContext& context = code.method->loadContext(); context.isCollectible()) {
    visitor.visit(gc::Slot(&static_cast<ContextState*>(context.vmState.load())->anchor));
  }
  if (!cursor.isInFilter()) reportFrameSlots(visitor, cursor.frame(), code.frameRoots);
  const Safepoint* safepoint = cursor.safepoint();
  if (safepoint == nullptr) return;
  const std::span roots = std::span(code.safepointRoots).subspan(safepoint->firstRoot, safepoint->rootCount);
  reportFrameSlots(visitor, cursor.frame(), roots);
  reportRegisters(visitor, cursor, safepoint->referenceRegisters, RootKind::Reference);
  reportRegisters(visitor, cursor, safepoint->interiorRegisters, RootKind::Interior);
}

void reportThread(gc::RootVisitor& visitor, Thread& thread) {
  ThreadState& state = thread.state();
  ScopedRoots::reportAll(thread, visitor);
  forEachFrame(thread.shared().code, thread, [&](const FrameCursor& cursor) {
    reportFrame(visitor, cursor);
    return true;
  });
  for (const GcFrameRegistration* frame = state.gcFrames; frame != nullptr; frame = frame->outer) {
    const RootKind kind = frame->areInterior != 0 ? RootKind::Interior : RootKind::Reference;
    for (uint32_t i = 0; i < frame->count; ++i) reportSlot(visitor, frame->slots + i, kind);
  }
  for (const ThreadStaticValue& value : state.threadStaticRoots)
    reportValue(visitor, value.address, value.pointerSlots);
  visitor.visit(gc::Slot(&state.heldException));
}

}  // namespace cilbridge::vm
