#pragma once

#include <deque>
#include <functional>

#include "gc/heap.h"

namespace cilbridge::gc::testing {

inline constexpr size_t kMegabyte = 1 << 20;

inline constexpr uint32_t kNodeMap[] = {2, 8, 16};
inline constexpr uint32_t kReferenceMap[] = {1, 0};
inline constexpr uint32_t kEntryMap[] = {2, 0, 16};
inline constexpr uint32_t kArray = Shape::kHasComponentSize;
inline constexpr uint32_t kTraced = Shape::kContainsReferences;

inline constexpr Shape kLeaf{.baseSize = 24};
inline constexpr Shape kNode{.flags = kTraced, .baseSize = 40, .referenceMap = kNodeMap};  // two references, a word
inline constexpr Shape kBytes{.flags = kArray | 1, .baseSize = 24};
inline constexpr Shape kString{.flags = kArray | 2, .baseSize = 22};
inline constexpr Shape kReferences{.flags = kArray | kTraced | 8, .baseSize = 24, .referenceMap = kReferenceMap};
// A matrix of structs {reference, word, reference}.
inline constexpr Shape kEntries{.flags = kArray | kTraced | 24, .baseSize = 40, .referenceMap = kEntryMap};

inline Slot field(Object* node, size_t index) { return Slot::at(node->address() + kNodeMap[index + 1]); }
inline Slot element(Object* array, size_t index) { return Slot::at(array->address() + 16 + index * kWordSize); }

// A single-threaded stand-in for the VM. Tests use an object's header word to tell it from others.
class World : public RootSource {
 public:
  explicit World(const HeapOptions& options = {.verify = true}) : heap(options) { heap.attach(buffer); }
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  virtual ~World() { heap.detach(buffer); }

  // Null if out of memory.
  Object* make(const Shape& shape, uint64_t tag = 0, uint32_t length = 0, Placement placement = Placement::Movable) {
    Object* object = placement == Placement::Movable ? buffer.tryAllocate(shape, length) : nullptr;
    while (object == nullptr) {
      const Allocation result = heap.allocate(buffer, shape, length, placement);
      if (result.isOutOfMemory()) return nullptr;
      if (result.collection) collect(result.collection->kind);
      object = result.object;
    }
    object->header() = tag;
    return object;
  }

  Object*& root(Object* object = nullptr) { return roots.emplace_back(object); }
  void store(Slot slot, Object* value) const { heap.cardTable().store(slot, value); }
  void collect(CollectionKind kind) { heap.collect(kind, *this, hidden); }

  void enumerateRoots(RootVisitor& visitor) override {
    for (Object*& object : roots) visitor.visit(Slot(&object));
    if (moreRoots) moreRoots(visitor);
  }

  Heap heap;
  AllocationBuffer buffer;
  std::deque<Object*> roots;
  std::function<void(RootVisitor&)> moreRoots;
  HiddenReferences* hidden = nullptr;
};

}  // namespace cilbridge::gc::testing
