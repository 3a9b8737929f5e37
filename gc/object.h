#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace cilbridge::gc {

inline constexpr size_t kWordSize = 8;
inline constexpr size_t kHeaderSize = 8;  // the VM's word before the type pointer; it moves with the object
inline constexpr size_t kLengthOffset = 8;
inline constexpr size_t kMinObjectSize = 24;

// All that the collector reads of a type: the first 32 bytes behind a type pointer. Never in the heap.
struct Shape {
  static constexpr uint32_t kHasComponentSize = 0x80000000;
  static constexpr uint32_t kContainsReferences = 0x1000000;
  static constexpr uint32_t kHasFinalizer = 0x100000;
  static constexpr uint32_t kComponentSizeMask = 0xFFFF;

  uint32_t flags = 0;
  uint32_t baseSize = 0;  // includes the header
  uint64_t opaque[2] = {};
  // A count, then ascending offsets of reference slots: from the address of a fixed-size object, or from the start of
  // one element of an array. Elements start at address + baseSize - 8. Read only with kContainsReferences.
  const uint32_t* referenceMap = nullptr;

  [[nodiscard]] bool hasComponentSize() const { return (flags & kHasComponentSize) != 0; }
  [[nodiscard]] bool containsReferences() const { return (flags & kContainsReferences) != 0; }
  [[nodiscard]] bool hasFinalizer() const { return (flags & kHasFinalizer) != 0; }
  [[nodiscard]] uint32_t componentSize() const { return hasComponentSize() ? flags & kComponentSizeMask : 0; }

  [[nodiscard]] size_t sizeFor(uint32_t length) const {
    const size_t exact = baseSize + size_t{componentSize()} * length;
    return std::max((exact + kWordSize - 1) & ~(kWordSize - 1), kMinObjectSize);
  }
};

// An object occupies [address - 8, address - 8 + size).
struct Object {
  const Shape* shape;

  [[nodiscard]] std::byte* address() { return reinterpret_cast<std::byte*>(this); }
  [[nodiscard]] const std::byte* address() const { return reinterpret_cast<const std::byte*>(this); }
  [[nodiscard]] std::byte* start() { return address() - kHeaderSize; }
  [[nodiscard]] uint64_t& header() { return *reinterpret_cast<uint64_t*>(start()); }
  // Only for a shape that has a component size.
  [[nodiscard]] uint32_t length() const { return *reinterpret_cast<const uint32_t*>(address() + kLengthOffset); }
  [[nodiscard]] size_t size() const { return shape->sizeFor(shape->hasComponentSize() ? length() : 0); }

  static Object* startingAt(std::byte* start) { return reinterpret_cast<Object*>(start + kHeaderSize); }
};

// A place that holds a reference. `store` has no barrier: for slots in the heap see gc/barrier.h.
class Slot {
 public:
  explicit Slot(Object** address) : address_(address) {}
  static Slot at(void* address) { return Slot(static_cast<Object**>(address)); }

  [[nodiscard]] Object* load() const { return __atomic_load_n(address_, __ATOMIC_RELAXED); }
  void store(Object* value) const { __atomic_store_n(address_, value, __ATOMIC_RELAXED); }
  [[nodiscard]] Object** address() const { return address_; }

 private:
  Object** address_;
};

// A place that holds a managed pointer: null, outside the heap, or anywhere in or just past an object.
class InteriorSlot {
 public:
  explicit InteriorSlot(void** address) : address_(address) {}
  static InteriorSlot at(void* address) { return InteriorSlot(static_cast<void**>(address)); }

  [[nodiscard]] void* load() const { return __atomic_load_n(address_, __ATOMIC_RELAXED); }
  void store(void* value) const { __atomic_store_n(address_, value, __ATOMIC_RELAXED); }
  [[nodiscard]] void** address() const { return address_; }

 private:
  void** address_;
};

}  // namespace cilbridge::gc
