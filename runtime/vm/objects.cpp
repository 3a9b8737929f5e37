#include "runtime/vm/objects.h"

#include <algorithm>
#include <cstring>

#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

const int32_t* boundsOf(gc::Object* array) {
  return reinterpret_cast<const int32_t*>(array->address() + types::object_layout::kArrayBounds);
}

bool isVector(gc::Object* array) { return typeOf(array).kind() == types::TypeKind::Vector; }

// A Weyl sequence for each thread, scrambled by a multiplication and a shift.
uint32_t nextIdentityHash(Thread& thread) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B9;
  constexpr uint32_t kScrambler = 0x85EBCA6B;
  constexpr unsigned kHalfWidth = 16;
  uint32_t& state = thread.state().hashState;
  if (state == 0) state = ++thread.shared().hashSeeds * kScrambler;
  state += kGoldenRatio;
  const uint32_t mixed = (state ^ state >> kHalfWidth) * kScrambler;
  return std::max((mixed ^ mixed >> kHalfWidth) & INT32_MAX, 1U);
}

}  // namespace

std::string StringView::utf8() const { return toUtf8(text()); }

uint32_t ArrayView::rank() const { return isVector(array_) ? 1 : typeOf(array_).rank(); }

int32_t ArrayView::lengthOf(uint32_t dimension) const {
  return isVector(array_) ? static_cast<int32_t>(length()) : boundsOf(array_)[dimension];
}

int32_t ArrayView::lowerBoundOf(uint32_t dimension) const {
  return isVector(array_) ? 0 : boundsOf(array_)[rank() + dimension];
}

void ArrayView::set(Thread& thread, size_t index, gc::Object* value) const {
  storeReference(thread, addressOf(index), value);
}

void storeReference(Thread& thread, void* slot, gc::Object* value) {
  thread.shared().heap.cardTable().store(gc::Slot::at(slot), value);
}

void moveWithBarrier(Thread& thread, void* destination, const void* source, size_t bytes) {
  thread.shared().heap.cardTable().move(destination, source, bytes);
}

void copyValue(Thread& thread, types::Type& type, void* destination, const void* source) {
  if (type.pointerSlots().empty()) {
    std::memmove(destination, source, type.size());
  } else {
    moveWithBarrier(thread, destination, source, type.size());
  }
}

types::Field& fieldNamed(types::Type& type, std::string_view name) {
  for (types::Type* owner = &type; owner != nullptr; owner = owner->baseType()) {
    if (types::Field* field = owner->findField(name)) return *field;
  }
  fail(ErrorKind::MissingField, "Field not found: '{}.{}'.", type.displayName(), name);
}

gc::Object* getReference(gc::Object* object, std::string_view name) { return fieldOf<gc::Object*>(object, name); }

void setReference(Thread& thread, gc::Object* object, types::Field& field, gc::Object* value) {
  storeReference(thread, addressOf(object, field), value);
}

void setReference(Thread& thread, gc::Object* object, std::string_view name, gc::Object* value) {
  setReference(thread, object, fieldNamed(typeOf(object), name), value);
}

int32_t identityHashOf(Thread& thread, gc::Object* object) {
  std::atomic<uint32_t>& word = hashWordOf(object);
  uint32_t hash = word.load(std::memory_order_relaxed);
  if (hash == 0) {
    const uint32_t fresh = nextIdentityHash(thread);
    if (word.compare_exchange_strong(hash, fresh)) hash = fresh;
  }
  return static_cast<int32_t>(hash);
}

}  // namespace cilbridge::vm
