#include "interop/remoting/serialization/nesting_check.h"

#include "interop/remoting/serialization/library.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

constexpr uint32_t kMaxExceptionChain = 256;
constexpr uint32_t kMaxExceptionVisits = uint32_t{1} << 24;
constexpr uint32_t kMaxKeyDepth = 256;
constexpr uint64_t kPartsOfEachKey = 256;
constexpr uint64_t kFurtherKeyParts = uint64_t{1} << 24;
constexpr uint32_t kCharactersInPart = 256;

gc::Object* referenceIn(gc::Object* holder, size_t offset) {
  return *reinterpret_cast<gc::Object**>(holder->address() + offset);
}

// Whether a variable of the type can lead the framework's hashing on to other objects.
bool mayLeadOn(const Shape& declared) {
  if (declared.kind == Kind::Struct) return !declared.type->pointerSlots().empty();
  if (declared.kind == Kind::Class)
    return declared.isTuple || declared.isRecord || declared.type->baseType() == nullptr;
  return declared.kind == Kind::Text || declared.kind == Kind::Reference || declared.kind == Kind::Untyped;
}

bool isOrdered(types::Type& collection) {
  const std::string_view name = collection.definition().name();
  return name.find("Sorted") != std::string_view::npos || name == "PriorityQueue`2";
}

// Null if the items are their own keys. Otherwise they are pairs.
const Member* keyInItemOf(types::Type& collection, const Shape& item) {
  if (collection.typeArguments().size() == 1) return nullptr;
  return &item.members[isFrameworkType(collection, "System.Collections.Generic", "PriorityQueue`2") ? 1 : 0];
}

}  // namespace

void NestingCheck::visitException(gc::Object* exception, uint32_t depth) {
  if (++exceptionVisits_ > kMaxExceptionVisits) encoding::failData("exceptions share too many inner ones");
  if (exception == nullptr) return;
  if (depth > kMaxExceptionChain) {
    encoding::failData("an exception and its inner ones are more than {}", kMaxExceptionChain);
  }
  const vm::Root outer(thread_, exception);
  vm::Root inner(thread_, vm::getReference(outer, "_innerException"));
  const types::Type* exceptionArray = &thread_.types().core(types::CoreType::Exception).vectorType();
  for (const Member& member : shapeOf(thread_, vm::typeOf(outer)).members) {
    if (member.type != exceptionArray) continue;
    const vm::Root array(thread_, referenceIn(outer, member.offset));
    for (uint32_t i = 0; array != nullptr && i < vm::ArrayView(array).length(); ++i) {
      if (vm::ArrayView(array).at(i) == inner) inner.set(nullptr);  // an aggregate has its first one twice
      visitException(vm::ArrayView(array).at(i), depth + 1);
    }
  }
  if (inner != nullptr) visitException(inner, depth + 1);
}

void NestingCheck::checkKeys(const Shape& collection, gc::Object* items, bool hasOwnComparer) {
  if (collection.content.comparer == nullptr) return;
  const vm::Root array(thread_, items);
  const Shape& item = collection.element.shape(thread_);
  if (item.kind == Kind::Scalar) return;
  const Member* inItem = keyInItemOf(*collection.content.type, item);
  const Shape& key = inItem != nullptr ? inItem->shape(thread_) : item;
  if (!mayLeadOn(key)) return;
  const Way start{.depth = 0, .isHashed = !hasOwnComparer && !isOrdered(*collection.content.type)};
  const auto first = static_cast<size_t>(vm::ArrayView(array).data() - array.get()->address());
  for (size_t i = 0; i < vm::ArrayView(array).length(); ++i) {
    ++keys_;
    visitKeyPart(key, array, first + i * item.type->size() + (inItem != nullptr ? inItem->offset : 0), start);
  }
}

void NestingCheck::visitKeyPart(const Shape& declared, const vm::Root& holder, size_t offset, Way way) {
  if (declared.kind == Kind::Struct) return visitKeyMembers(declared, holder, offset, way);
  const vm::Root object(thread_, referenceIn(holder, offset));
  if (object == nullptr) return;
  const Shape& actual = declared.kind == Kind::Text ? declared : shapeOf(thread_, vm::typeOf(object));
  if (actual.kind == Kind::Text) return countKeyParts(object.get()->length() / kCharactersInPart);
  if (actual.kind == Kind::Struct) return visitKeyMembers(actual, object, types::object_layout::kData, way);
  if (actual.isTuple || (actual.isRecord && way.isHashed)) visitKeyMembers(actual, object, 0, way);
}

void NestingCheck::visitKeyMembers(const Shape& shape, const vm::Root& holder, size_t offset, Way way) {
  if (++way.depth > kMaxKeyDepth)
    encoding::failData("a key nests more than {} tuples, structs and records", kMaxKeyDepth);
  countKeyParts(1);
  if (shape.hasOwnHashCode) way.isHashed = false;
  for (const Member& member : shape.members) {
    const Shape& declared = member.shape(thread_);
    if (mayLeadOn(declared)) visitKeyPart(declared, holder, offset + member.offset, way);
  }
}

void NestingCheck::countKeyParts(uint64_t parts) {
  keyParts_ += parts;
  if (keyParts_ > keys_ * kPartsOfEachKey + kFurtherKeyParts) encoding::failData("keys share too many parts");
}

}  // namespace cilbridge::remoting
