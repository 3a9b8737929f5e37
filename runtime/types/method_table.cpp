// Fills in the part of a Type that CoreLib and the collector read.

#include <algorithm>
#include <vector>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/definition_checks.h"
#include "runtime/types/layout.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/module.h"
#include "runtime/types/store.h"
#include "runtime/types/traits.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

namespace table_flags = method_table_flags;

namespace {

constexpr uint32_t kObjectOverhead = object_layout::kHeaderSize + object_layout::kData;
constexpr uint32_t kMinBaseSize = kObjectOverhead + kPointerSize;
constexpr uint32_t kVectorBaseSize = object_layout::kHeaderSize + object_layout::kVectorData;
constexpr uint32_t kBytesPerDimension = 2 * sizeof(int32_t);
// With room for the terminator.
constexpr uint32_t kStringBaseSize = object_layout::kHeaderSize + object_layout::kStringCharacters + sizeof(char16_t);

uint32_t categoryFlagsOf(const Type& type) {
  switch (type.kind()) {
    case TypeKind::Interface: return table_flags::kCategoryInterface;
    case TypeKind::Vector: return table_flags::kCategoryVector;
    case TypeKind::Array: return table_flags::kCategoryArray;
    case TypeKind::ValueType: break;
    default: return 0;
  }
  if (type.isEnum()) return table_flags::kCategoryEnum;
  if (type.isNullable()) return table_flags::kCategoryNullable;
  if (type.isPrimitive() || type.elementType() == metadata::ElementType::Void) return table_flags::kCategoryPrimitive;
  return table_flags::kCategoryValueType;
}

// The flags of a type that has no component size to keep in the low half.
uint32_t fixedSizeFlagsOf(Type& type) {
  uint32_t flags = 0;
  if (!type.typeArguments().empty()) {
    flags |= type.isGenericDefinition() ? table_flags::kGenericDefinition : table_flags::kGenericInstantiation;
  }
  if (!type.traits().defaultConstructor.isNil()) flags |= table_flags::kHasDefaultConstructor;
  if (type.isByRefLike()) flags |= table_flags::kByRefLike;
  if (type.hasFinalizer()) flags |= table_flags::kHasFinalizer;
  return flags;
}

uint32_t componentSizeOf(Type& array) {
  Type& element = *array.element();
  if (element.storage() == Storage::Void) failTypeLoad(array, "its element type is void");
  if (element.isByRefLike()) failTypeLoad(array, "its element type is ByRef-like");
  if (element.size() > table_flags::kComponentSizeMask) failTypeLoad(array, "its element type is too large");
  return element.size();
}

// Null if there are no references.
const uint32_t* makeReferenceMap(const Type& type, std::span<const Scalar> slots, uint32_t shift) {
  std::vector<uint32_t> map = {0};
  for (const Scalar& slot : slots) {
    if (slot.storage == Storage::Reference) map.push_back(slot.offset + shift);
  }
  map.front() = static_cast<uint32_t>(map.size() - 1);
  return map.front() == 0 ? nullptr : type.loadContext().store().arena().copy<uint32_t>(map).data();
}

}  // namespace

Type& Type::loadSlowly() {
  system_->lock().run([&] {
    if (isLoaded()) return;
    if (Type* base = baseType()) base->load();
    if (element_ != nullptr) element_->load();
    if (isNullable_) arguments_.front()->load();
    if (!isTypeDesc()) {
      if (!isArray() && !module_->assembly().isFramework()) {
        if (definition_ == this) {
          checkDefinition(*this);
        } else {
          definition_->load();
        }
      }
      fillMethodTable();
    }
    isLoaded_.store(true, std::memory_order_release);
  });
  return *this;
}

void Type::fillMethodTable() {
  uint32_t found = categoryFlagsOf(*this) | (isOpen_ ? table_flags::kContainsGenericVariables : 0);
  const uint32_t* map = nullptr;
  if (isArray()) {
    found |= table_flags::kHasComponentSize | componentSizeOf(*this);
    baseSize = kVectorBaseSize + (kind_ == TypeKind::Array ? rank_ * kBytesPerDimension : 0);
    elementOrInstantiation = reinterpret_cast<void*>(element_->handle());  // NOLINT(performance-no-int-to-ptr)
    map = makeReferenceMap(*this, element_->pointerSlots(), 0);
  } else if (this == &system_->core(CoreType::String)) {
    found |= table_flags::kHasComponentSize | sizeof(char16_t);
    baseSize = kStringBaseSize;
  } else {
    found |= fixedSizeFlagsOf(*this);
    baseSize = std::max(alignUp(kObjectOverhead + instanceFieldBytes(), kPointerSize), kMinBaseSize);
    map = makeReferenceMap(*this, isValueType() ? pointerSlots() : layout().pointerSlots, object_layout::kData);
  }

  if (!arguments_.empty()) elementOrInstantiation = context_->store().arena().make<Type* const*>(arguments_.data());
  if (isNullable_) {
    const PlacedField& value = layout().fields.back();
    nullableValueOffset = value.offset;
    nullableValueSize = value.size;
  }
  if (map != nullptr) {
    referenceMap = map;
    found |= table_flags::kContainsReferences;
  }
  if (context_->isCollectible() || isDelegate()) found |= table_flags::kHasHiddenReferences;
  flags = found;
}

}  // namespace cilbridge::types
