#include <algorithm>
#include <cstring>

#include "metadata/error.h"
#include "metadata/text.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/collection_control.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/invalid_cast.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

static_assert(offsetof(gc::Shape, baseSize) == offsetof(types::MethodTable, baseSize) &&
              offsetof(gc::Shape, referenceMap) == offsetof(types::MethodTable, referenceMap));

const gc::Shape& shapeOf(const types::MethodTable& table) {
  return *static_cast<const gc::Shape*>(static_cast<const void*>(&table));
}

// `caller` tells C++ allocation sites apart under stress.
gc::Object* allocateRaw(Thread& thread, types::Type& type, uint32_t length, gc::Placement placement,
                        const void* caller) {
  CILBRIDGE_CHECK(thread.isInManagedMode(), "an object was allocated in native mode");
  RuntimeState& shared = thread.shared();
  prepareForInstances(thread, type);
  if (shared.stress) shared.stress->reach(thread, caller);
  if (auto* region = shared.extensions.find<NoGcRegion>()) region->noteAllocation(thread);

  const gc::Shape& shape = shapeOf(type);
  for (;;) {
    const gc::Allocation result = shared.heap.allocate(BorrowedBuffer(thread).get(), shape, length, placement);
    if (result.object != nullptr) return result.object;
    if (!result.collection) throw std::bad_alloc();
    collect(thread, *result.collection);
  }
}

gc::Object* allocateFixed(Thread& thread, types::Type& type, gc::Placement placement, const void* caller) {
  gc::Object* object = allocateRaw(thread, type, 0, placement, caller);
  registerForFinalization(thread, object);
  return object;
}

uint32_t checkedLength(Thread& thread, int64_t length) {
  if (length < 0 || length > INT32_MAX) throwFault(thread, Fault::Overflow);
  if (length > kMaxArrayLength) {
    throwManaged(thread, "System", "OutOfMemoryException", "Array dimensions exceeded supported range.");
  }
  return static_cast<uint32_t>(length);
}

uint32_t checkedElementCount(Thread& thread, std::span<const int32_t> lengths, std::span<const int32_t> lowerBounds) {
  int64_t count = 1;
  for (size_t i = 0; i < lengths.size(); ++i) {
    count = std::min(count * checkedLength(thread, lengths[i]), kMaxArrayLength + 1);
    if (!lowerBounds.empty() && int64_t{lowerBounds[i]} + lengths[i] - 1 > INT32_MAX) {
      throwManaged(thread, "System", "ArgumentOutOfRangeException",
                   "Higher indices will exceed Int32.MaxValue because of large lower bound and/or length.");
    }
  }
  return checkedLength(thread, count);
}

gc::Object* allocateText(Thread& thread, int64_t length, gc::Placement placement, const void* caller) {
  if (length < 0 || length > kMaxStringLength) throw std::bad_alloc();
  return allocateRaw(thread, thread.shared().core.string, static_cast<uint32_t>(length), placement, caller);
}

gc::Object* copyText(Thread& thread, std::u16string_view text, const void* caller) {
  if (text.empty()) return internString(thread, text);
  gc::Object* string = allocateText(thread, std::ssize(text), gc::Placement::Movable, caller);
  std::copy(text.begin(), text.end(), StringView(string).data());
  return string;
}

void checkUnboxable(Thread& thread, gc::Object* object, types::Type& type) {
  if (object == nullptr) throwFault(thread, Fault::NullReference);
  if (!types::canUnboxAs(typeOf(object), type)) throwInvalidCast(thread, typeOf(object), type);
}

void unboxNullable(Thread& thread, gc::Object* object, types::Type& type, std::byte* destination) {
  types::Type& valueType = *type.load().typeArguments()[0];
  if (object != nullptr && &typeOf(object) != &valueType) throwInvalidCast(thread, typeOf(object), type);
  if (object == nullptr) {
    const std::vector<std::byte> zeros(type.size());
    copyValue(thread, type, destination, zeros.data());
    return;
  }
  *reinterpret_cast<bool*>(destination) = true;
  copyValue(thread, valueType, destination + type.nullableValueOffset, dataOf(object));
}

}  // namespace

gc::Object* allocateObject(Thread& thread, types::Type& type, gc::Placement placement) {
  return allocateFixed(thread, type, placement, __builtin_return_address(0));
}

gc::Object* allocateVector(Thread& thread, types::Type& vectorType, int64_t length, gc::Placement placement) {
  return allocateRaw(thread, vectorType, checkedLength(thread, length), placement, __builtin_return_address(0));
}

gc::Object* allocateArray(Thread& thread, types::Type& arrayType, std::span<const int32_t> lengths,
                          std::span<const int32_t> lowerBounds) {
  const bool isVector = arrayType.kind() == types::TypeKind::Vector;
  const size_t rank = isVector ? 1 : arrayType.rank();
  CILBRIDGE_CHECK(lengths.size() == rank && (lowerBounds.empty() || lowerBounds.size() == rank), "wrong rank");
  const uint32_t count = checkedElementCount(thread, lengths, lowerBounds);
  gc::Object* array = allocateRaw(thread, arrayType, count, gc::Placement::Movable, __builtin_return_address(0));
  if (!isVector) {
    auto* bounds = reinterpret_cast<int32_t*>(array->address() + types::object_layout::kArrayBounds);
    std::copy(lowerBounds.begin(), lowerBounds.end(), std::copy(lengths.begin(), lengths.end(), bounds));
  }
  return array;
}

gc::Object* allocateString(Thread& thread, int64_t length, gc::Placement placement) {
  return allocateText(thread, length, placement, __builtin_return_address(0));
}

gc::Object* makeString(Thread& thread, std::u16string_view text) {
  return copyText(thread, text, __builtin_return_address(0));
}

gc::Object* makeString(Thread& thread, std::string_view utf8) {
  return copyText(thread, toUtf16(utf8), __builtin_return_address(0));
}

gc::Object* cloneObject(Thread& thread, gc::Object* object) {
  const Root original(thread, object);
  const uint32_t length = object->shape->hasComponentSize() ? object->length() : 0;
  gc::Object* clone = allocateRaw(thread, typeOf(object), length, gc::Placement::Movable, __builtin_return_address(0));
  const size_t bytes = clone->size() - gc::kHeaderSize - types::object_layout::kData;
  if (clone->shape->containsReferences()) {
    moveWithBarrier(thread, dataOf(clone), dataOf(original), bytes);
  } else {
    std::memcpy(dataOf(clone), dataOf(original), bytes);
  }
  registerForFinalization(thread, clone);
  return clone;
}

gc::Object* box(Thread& thread, types::Type& type, const void* value) {
  if (type.isReferenceType()) return *static_cast<gc::Object* const*>(value);
  InteriorRoot source(thread, const_cast<void*>(value));
  types::Type* boxed = &type;
  if (type.isNullable()) {
    const uint32_t valueOffset = type.load().nullableValueOffset;
    if (!*static_cast<const bool*>(source.get())) return nullptr;
    source.set(static_cast<std::byte*>(source.get()) + valueOffset);
    boxed = type.typeArguments()[0];
  }
  gc::Object* object = allocateFixed(thread, *boxed, gc::Placement::Movable, __builtin_return_address(0));
  copyValue(thread, *boxed, dataOf(object), source.get());
  return object;
}

void unbox(Thread& thread, gc::Object* object, types::Type& type, void* destination) {
  if (type.isNullable()) return unboxNullable(thread, object, type, static_cast<std::byte*>(destination));
  if (type.isValueType()) {
    checkUnboxable(thread, object, type);
    return copyValue(thread, type, destination, dataOf(object));
  }
  const Root held(thread, object);
  const InteriorRoot slot(thread, destination);
  if (object != nullptr && !isInstanceOf(thread, object, type)) {
    throwManaged(thread, makeCastFailure(thread, held, type));
  }
  storeReference(thread, slot.get(), held);
}

}  // namespace cilbridge::vm
