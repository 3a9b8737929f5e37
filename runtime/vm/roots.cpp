#include "runtime/vm/roots.h"

#include "metadata/error.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {

void reportSlot(gc::RootVisitor& visitor, void* slot, RootKind kind) {
  switch (kind) {
    case RootKind::Reference: return visitor.visit(gc::Slot::at(slot));
    case RootKind::Interior: return visitor.visitInterior(gc::InteriorSlot::at(slot));
    case RootKind::PinnedReference: return visitor.visitPinned(gc::Slot::at(slot));
    case RootKind::PinnedInterior: return visitor.visitPinnedInterior(gc::InteriorSlot::at(slot));
  }
}

void reportValue(gc::RootVisitor& visitor, void* value, std::span<const types::Scalar> pointerSlots) {
  for (const types::Scalar slot : pointerSlots) {
    const RootKind kind = slot.storage == types::Storage::ByRef ? RootKind::Interior : RootKind::Reference;
    reportSlot(visitor, static_cast<std::byte*>(value) + slot.offset, kind);
  }
}

void ScopedRoots::reportAll(Thread& thread, gc::RootVisitor& visitor) {
  for (ScopedRoots* roots = thread.roots_; roots != nullptr; roots = roots->outer_) roots->report(visitor);
}

void Root::report(gc::RootVisitor& visitor) { visitor.visit(gc::Slot(&object_)); }
void InteriorRoot::report(gc::RootVisitor& visitor) { visitor.visitInterior(gc::InteriorSlot(&pointer_)); }
void ValueRoot::report(gc::RootVisitor& visitor) { reportValue(visitor, value_, slots_); }

void RootRange::report(gc::RootVisitor& visitor) {
  for (size_t i = 0; i < count_; ++i) reportSlot(visitor, slots_ + i, kind_);
}

void registerGcFrame(Thread& thread, GcFrameRegistration& frame) {
  frame.outer = std::exchange(thread.state().gcFrames, &frame);
}

void unregisterGcFrame(Thread& thread, GcFrameRegistration& frame) {
  // CoreLib unregisters in a finally, which also runs if the registration never happened.
  for (GcFrameRegistration** link = &thread.state().gcFrames; *link != nullptr; link = &(*link)->outer) {
    if (*link == &frame) {
      *link = frame.outer;
      return;
    }
  }
}

}  // namespace cilbridge::vm
