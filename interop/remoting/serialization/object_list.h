#pragma once

#include "interop/remoting/serialization/recycled.h"
#include "interop/remoting/serialization/shape.h"
#include "runtime/vm/roots.h"

namespace cilbridge::remoting {

// A variable that may be inside an object that moves.
struct Place {
  uint32_t holder = 0;  // in an ObjectList; with 0, the offset is an address outside the heap
  size_t offset = 0;

  static Place outside(void* address) { return {0, reinterpret_cast<uintptr_t>(address)}; }
  Place operator+(size_t bytes) const { return {holder, offset + bytes}; }
};

// The objects of a graph, numbered from 1. Number 0 is null.
class ObjectList final : vm::ScopedRoots {
 public:
  explicit ObjectList(vm::Thread& thread) : ScopedRoots(thread), thread_(thread) {}

  uint32_t add(gc::Object* object) {
    objects_.push_back(object);
    return size();
  }
  uint32_t size() const { return static_cast<uint32_t>(objects_.size()); }
  gc::Object* operator[](uint32_t number) const { return number == 0 ? nullptr : objects_[number - 1]; }

  std::byte* addressOf(Place place) const {
    const uintptr_t address = reinterpret_cast<uintptr_t>((*this)[place.holder]) + place.offset;
    return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
  }
  Place elementsOf(uint32_t array) const;
  static Place boxedValueOf(uint32_t box) { return {box, types::object_layout::kData}; }

  // Runs a type's methods of one kind on the object, or the value, that is at `self`.
  void notify(const Shape& shape, Callback callback, Place self) const;

 private:
  void report(gc::RootVisitor& visitor) override;

  vm::Thread& thread_;
  Recycled<gc::Object*> objects_{thread_};
};

}  // namespace cilbridge::remoting
