#pragma once

// Objects as C++ sees them. A function that takes a Thread and returns a new object may collect; it keeps its own
// arguments safe, but not its caller's copies (see roots.h). An exhausted heap throws std::bad_alloc.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gc/heap.h"
#include "gc/object.h"
#include "runtime/types/field.h"
#include "runtime/types/type.h"

namespace cilbridge::vm {

class Thread;

inline types::Type& typeOf(const gc::Object* object) {
  return *static_cast<types::Type*>(reinterpret_cast<types::MethodTable*>(const_cast<gc::Shape*>(object->shape)));
}

// The first field of an object, or the value in a box.
inline std::byte* dataOf(gc::Object* object) { return object->address() + types::object_layout::kData; }

// Views are as short-lived as the reference that they are made from, which is not null.
class StringView {
 public:
  explicit StringView(gc::Object* string) : string_(string) {}

  uint32_t length() const { return string_->length(); }
  char16_t* data() const {
    return reinterpret_cast<char16_t*>(string_->address() + types::object_layout::kStringCharacters);
  }
  std::u16string_view text() const { return {data(), length()}; }
  std::string utf8() const;

 private:
  gc::Object* string_;
};

class ArrayView {
 public:
  explicit ArrayView(gc::Object* array) : array_(array) {}

  uint32_t length() const { return array_->length(); }  // of all dimensions together
  uint32_t elementSize() const { return array_->shape->componentSize(); }
  types::Type& elementType() const { return *typeOf(array_).element(); }
  uint32_t rank() const;
  int32_t lengthOf(uint32_t dimension) const;
  int32_t lowerBoundOf(uint32_t dimension) const;

  std::byte* data() const { return array_->start() + array_->shape->baseSize; }
  std::byte* addressOf(size_t index) const { return data() + index * elementSize(); }
  template <class T>
  std::span<T> elements() const {
    return {reinterpret_cast<T*>(data()), length()};
  }

  // For arrays of references. Neither the index nor the element's type is checked.
  gc::Object* at(size_t index) const { return elements<gc::Object*>()[index]; }
  void set(Thread& thread, size_t index, gc::Object* value) const;

 private:
  gc::Object* array_;
};

constexpr int64_t kMaxArrayLength = 0x7FFFFFC7;
constexpr int64_t kMaxStringLength = 0x3FFFFFDF;

// Zeroed, and registered for finalization if need be. No constructor or type initializer runs. A value type gives a
// box.
gc::Object* allocateObject(Thread& thread, types::Type& type, gc::Placement placement = gc::Placement::Movable);
// These two take the type of the array. A negative length throws OverflowException; no lower bounds means zeros.
gc::Object* allocateVector(Thread& thread, types::Type& vectorType, int64_t length,
                           gc::Placement placement = gc::Placement::Movable);
gc::Object* allocateArray(Thread& thread, types::Type& arrayType, std::span<const int32_t> lengths,
                          std::span<const int32_t> lowerBounds = {});
gc::Object* allocateString(Thread& thread, int64_t length, gc::Placement placement = gc::Placement::Movable);
gc::Object* makeString(Thread& thread, std::u16string_view text);  // the text must not be in a movable object
gc::Object* makeString(Thread& thread, std::string_view utf8);
gc::Object* cloneObject(Thread& thread, gc::Object* object);

// `value` may point into the heap. A Nullable gives null or a box of its value; a reference type gives the reference.
gc::Object* box(Thread& thread, types::Type& type, const void* value);
// As unbox.any: throws InvalidCastException or NullReferenceException.
void unbox(Thread& thread, gc::Object* object, types::Type& type, void* destination);

// Interned strings never move and never die.
gc::Object* internString(Thread& thread, std::u16string_view text);
gc::Object* internString(Thread& thread, gc::Object* string);  // the string itself if its text is new
gc::Object* findInternedString(Thread& thread, std::u16string_view text);

// Stores with the write barrier, to any destination in or outside the heap. They never collect.
void storeReference(Thread& thread, void* slot, gc::Object* value);
void copyValue(Thread& thread, types::Type& type, void* destination, const void* source);
void moveWithBarrier(Thread& thread, void* destination, const void* source, size_t bytes);  // in whole words

// Instance fields. Look-up by name includes base types, scans, and throws Error if there is none.
types::Field& fieldNamed(types::Type& type, std::string_view name);
inline std::byte* addressOf(gc::Object* object, types::Field& field) { return dataOf(object) + field.offset(); }

// Read anything this way, but write references with setReference.
template <class T>
T& fieldOf(gc::Object* object, types::Field& field) {
  return *reinterpret_cast<T*>(addressOf(object, field));
}
template <class T>
T& fieldOf(gc::Object* object, std::string_view name) {
  return fieldOf<T>(object, fieldNamed(typeOf(object), name));
}
inline gc::Object* getReference(gc::Object* object, types::Field& field) { return fieldOf<gc::Object*>(object, field); }
gc::Object* getReference(gc::Object* object, std::string_view name);
void setReference(Thread& thread, gc::Object* object, types::Field& field, gc::Object* value);
void setReference(Thread& thread, gc::Object* object, std::string_view name, gc::Object* value);

// The header word has two halves, both zero in a new object. One belongs to monitors, for a thin lock or an index.
inline std::atomic<uint32_t>& lockWordOf(gc::Object* object) {
  return *reinterpret_cast<std::atomic<uint32_t>*>(object->start());
}
inline std::atomic<uint32_t>& hashWordOf(gc::Object* object) {  // zero until identityHashOf is asked
  return *reinterpret_cast<std::atomic<uint32_t>*>(object->start() + sizeof(uint32_t));
}
int32_t identityHashOf(Thread& thread, gc::Object* object);  // positive

}  // namespace cilbridge::vm
