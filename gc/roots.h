#pragma once

#include "gc/object.h"

namespace cilbridge::gc {

// Null and values outside the heap are ignored, and a slot may be reported twice. Slots are updated after the
// enumeration, so each must be the value's real home, valid until the collection ends: never a temporary copy.
class RootVisitor {
 public:
  virtual void visit(Slot slot) = 0;
  virtual void visitInterior(InteriorSlot slot) = 0;
  virtual void visitPinned(Slot slot) = 0;
  virtual void visitPinnedInterior(InteriorSlot slot) = 0;

 protected:
  ~RootVisitor() = default;
};

// Implemented by the VM. Called with the world stopped, possibly several times in one collection.
class RootSource {
 public:
  virtual void enumerateRoots(RootVisitor& visitor) = 0;

 protected:
  ~RootSource() = default;
};

}  // namespace cilbridge::gc
