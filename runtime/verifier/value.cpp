#include "runtime/verifier/value.h"

#include <algorithm>

#include "runtime/types/assignability.h"

namespace cilbridge::verifier {

using metadata::ElementType;
using types::TypeKind;

namespace {

Kind kindOfValueType(Type& type) {
  using enum ElementType;
  if (!type.isPrimitive() && !type.isEnum()) return Kind::Struct;
  switch (type.underlyingType().elementType()) {
    case I8:
    case U8: return Kind::Int64;
    case I:
    case U: return Kind::NativeInt;
    case R4:
    case R8: return Kind::Float;
    default: return Kind::Int32;
  }
}

}  // namespace

bool Provenance::join(const Provenance& other) {
  const bool changes = other.lifetime > lifetime || other.access > access || (other.targets & ~targets).any();
  lifetime = std::max(lifetime, other.lifetime);
  access = std::max(access, other.access);
  targets |= other.targets;
  return changes;
}

std::optional<uint32_t> Value::constant() const {
  if (!isIndex() || isStackBlock || !extent || extent->unit != nullptr || extent->symbol != 0) return std::nullopt;
  return extent->factor;
}

Kind kindOf(Type& type) {
  switch (type.kind()) {
    case TypeKind::ValueType: return kindOfValueType(type);
    case TypeKind::Pointer:
    case TypeKind::FunctionPointer: return Kind::NativeInt;
    case TypeKind::ByRef: return Kind::Address;
    case TypeKind::TypeParameter:
    case TypeKind::MethodParameter: return types::isKnownReference(type) ? Kind::Object : Kind::Struct;
    default: return Kind::Object;
  }
}

Value valueOf(Type& type, const Provenance& provenance) {
  switch (const Kind kind = kindOf(type)) {
    case Kind::Address: return addressOf(*type.element(), provenance);
    case Kind::Object: return objectOf(type);
    case Kind::Struct:
      return {
          .kind = kind, .type = &type, .provenance = {mayBeRefStruct(type) ? provenance.lifetime : Lifetime::Lasting}};
    default: return {.kind = kind};
  }
}

Value objectOf(Type& type) {
  return {.kind = Kind::Object, .type = type.isNullable() ? type.typeArguments().front() : &type};
}

Value addressOf(Type& type, const Provenance& provenance) {
  Value address = {.kind = Kind::Address, .type = &type, .provenance = provenance};
  if (provenance.targets.any() && !mayBeRefStruct(type)) address.provenance.targets.reset();
  return address;
}

bool isUnmanagedPointer(const Type& type) {
  return type.kind() == TypeKind::Pointer || type.kind() == TypeKind::FunctionPointer;
}

bool isVoid(const Type& type) { return type.elementType() == ElementType::Void; }

bool mayBeRefStruct(Type& type) {
  if (type.isValueType()) return !type.isPrimitive() && type.isByRefLike();
  return type.isGenericParameter() &&
         (type.parameterAttributes() & metadata::GenericParamAttributes::kAllowByRefLike) != 0;
}

std::string describe(const Type& type) { return type.displayName(); }

std::string describe(const Value& value) {
  switch (value.kind) {
    case Kind::Int32: return "int32";
    case Kind::Int64: return "int64";
    case Kind::NativeInt: return "native int";
    case Kind::Float: return "float";
    case Kind::Null: return "null";
    case Kind::Object: return (value.type->isReferenceType() ? "" : "boxed ") + describe(*value.type);
    case Kind::Struct: return describe(*value.type);
    default: return (value.provenance.access == Access::Writable ? "" : "readonly ") + describe(*value.type) + "&";
  }
}

}  // namespace cilbridge::verifier
