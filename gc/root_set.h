#pragma once

#include <vector>

#include "gc/blocks.h"
#include "gc/roots.h"

namespace cilbridge::gc {

struct Root {
  void** slot;
  std::byte* value;  // as reported, so that updating a slot twice does no harm
  bool isInterior;
  bool isPinned;
  Object* object = nullptr;  // known after `resolve`; null if the value points into no object
};

// The VM's roots, gathered first because all pins must be known before anything moves.
class RootSet final : private RootVisitor {
 public:
  explicit RootSet(RootSource& source) { source.enumerateRoots(*this); }

  // Needs the blocks as the threads left them.
  void resolve(Blocks& blocks) {
    for (Root& root : roots_) {
      root.object = root.isInterior ? blocks.findObject(root.value) : reinterpret_cast<Object*>(root.value);
    }
  }

  // After a collection has updated the slots.
  void reload(Blocks& blocks) {
    for (Root& root : roots_) root.value = static_cast<std::byte*>(*root.slot);
    resolve(blocks);
  }

  [[nodiscard]] const std::vector<Root>& all() const { return roots_; }

 private:
  void visit(Slot slot) override { add(slot.address(), slot.load(), false, false); }
  void visitInterior(InteriorSlot slot) override { add(slot.address(), slot.load(), true, false); }
  void visitPinned(Slot slot) override { add(slot.address(), slot.load(), false, true); }
  void visitPinnedInterior(InteriorSlot slot) override { add(slot.address(), slot.load(), true, true); }

  void add(void* slot, void* value, bool isInterior, bool isPinned) {
    if (value == nullptr) return;
    roots_.push_back({static_cast<void**>(slot), static_cast<std::byte*>(value), isInterior, isPinned});
  }

  std::vector<Root> roots_;
};

}  // namespace cilbridge::gc
