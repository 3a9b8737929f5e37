#include "runtime/verifier/assignment.h"

#include <algorithm>

#include "runtime/types/assignability.h"

namespace cilbridge::verifier {

using metadata::ElementType;
using types::isCompatibleWith;

namespace {

constexpr size_t kMaxAlternatives = 256;  // past it, only the common base class is kept

ElementType verificationElementOf(Type& primitive) {
  using enum ElementType;
  switch (const ElementType element = primitive.elementType()) {
    case Boolean:
    case U1: return I1;
    case Char:
    case U2: return I2;
    case U4: return I4;
    case U8: return I8;
    case U: return I;
    default: return element;
  }
}

types::TypeList alternativesOf(const Value& object) {
  return object.alternatives != nullptr ? types::TypeList(*object.alternatives) : types::TypeList(&object.type, 1);
}

bool objectSuits(const Value& object, Type& target) {
  if (isCompatibleWith(*object.type, target)) return true;
  return object.alternatives != nullptr && std::all_of(object.alternatives->begin(), object.alternatives->end(),
                                                       [&](Type* type) { return isCompatibleWith(*type, target); });
}

bool mayServeAsPointer(const Value& value) {
  return value.isIndex() || value.kind == Kind::Address || value.kind == Kind::Null;
}

bool mentionsGenericParameter(const Value& value) {
  return (value.kind == Kind::Struct || value.kind == Kind::Object) && value.type->isGenericParameter();
}

// For two values that do not agree: is there a way to run the code at all (III.1.6)?
Fit misfitOf(const Value& first, const Value& second) {
  if (mentionsGenericParameter(first) || mentionsGenericParameter(second)) return Fit::Unverifiable;
  if (first.kind == Kind::Struct && second.kind == Kind::Struct) {
    // Other type arguments, or another version of the assembly, may give the same layout.
    return first.type->name() == second.type->name() ? Fit::Unverifiable : Fit::Invalid;
  }
  if (first.kind == second.kind) return Fit::Unverifiable;
  return mayServeAsPointer(first) && mayServeAsPointer(second) ? Fit::Unverifiable : Fit::Invalid;
}

bool suits(const Value& value, Type& target) {
  switch (const Kind wanted = kindOf(target)) {
    case Kind::Int32:
    case Kind::NativeInt: return value.isIndex() && !isUnmanagedPointer(target);
    case Kind::Object: return value.kind == Kind::Null || (value.kind == Kind::Object && objectSuits(value, target));
    case Kind::Struct: return value.kind == wanted && value.type == &target;
    case Kind::Address: return value.kind == wanted && haveSameVerificationType(*value.type, *target.element());
    default: return value.kind == wanted;
  }
}

Type& commonSupertypeOf(Type& first, Type& second) {
  if (isCompatibleWith(second, first)) return first;
  if (isCompatibleWith(first, second)) return second;
  if (first.kind() == types::TypeKind::Vector && second.kind() == types::TypeKind::Vector &&
      types::isKnownReference(*first.element()) && types::isKnownReference(*second.element())) {
    return commonSupertypeOf(*first.element(), *second.element()).vectorType();
  }
  for (Type* base = first.isTypeDesc() ? nullptr : first.baseType(); base != nullptr; base = base->baseType()) {
    if (isCompatibleWith(second, *base)) return *base;
  }
  return first.system().core(CoreType::Object);
}

// Keeps only what holds on both paths.
bool joinFacts(Value& into, const Value& arriving) {
  bool changed = into.provenance.join(arriving.provenance);
  const auto forgetIfDifferent = [&changed]<class T>(T& fact, const T& other) {
    if (fact == other || fact == T{}) return;
    fact = T{};
    changed = true;
  };
  forgetIfDifferent(into.isThis, arriving.isThis);
  forgetIfDifferent(into.method, arriving.method);
  forgetIfDifferent(into.extent, arriving.extent);
  return changed;
}

}  // namespace

bool haveSameVerificationType(Type& first, Type& second) {
  if (&first == &second) return true;
  Type& left = first.underlyingType();
  Type& right = second.underlyingType();
  return left.isPrimitive() && right.isPrimitive() && verificationElementOf(left) == verificationElementOf(right);
}

bool isReadableAs(Type& source, Type& target) {
  return haveSameVerificationType(source, target) ||
         (types::isKnownReference(source) && isCompatibleWith(source, target));
}

Fit fitOf(const Value& value, Type& target) {
  return suits(value, target) ? Fit::Verifiable : misfitOf(value, valueOf(target));
}

Joiner::Outcome Joiner::join(Value& into, const Value& arriving) {
  if (into.isStackBlock != arriving.isStackBlock) return {misfitOf(into, arriving), false};
  const bool changed = joinFacts(into, arriving);
  if (into.isReference() && arriving.isReference()) return {Fit::Verifiable, joinObjects(into, arriving) || changed};
  if (into.kind == Kind::Int32 && arriving.kind == Kind::NativeInt) {
    into.kind = Kind::NativeInt;
    return {Fit::Verifiable, true};
  }
  const bool agree =
      into.kind == Kind::Address && arriving.kind == Kind::Address
          ? haveSameVerificationType(*into.type, *arriving.type)
          : (into.kind == arriving.kind && into.type == arriving.type) || (into.isIndex() && arriving.isIndex());
  return {agree ? Fit::Verifiable : misfitOf(into, arriving), changed};
}

bool Joiner::joinObjects(Value& into, const Value& arriving) {
  if (arriving.kind == Kind::Null) return false;
  if (into.kind == Kind::Null) {
    into.kind = Kind::Object;
    into.type = arriving.type;
    into.alternatives = arriving.alternatives;
    return true;
  }

  const types::TypeList known = alternativesOf(into);
  std::vector<Type*> added;
  for (Type* type : alternativesOf(arriving)) {
    const auto covers = [&](Type* other) { return isCompatibleWith(*type, *other); };
    if (std::none_of(known.begin(), known.end(), covers)) added.push_back(type);
  }
  if (added.empty()) return false;

  added.insert(added.end(), known.begin(), known.end());
  into.type = &commonSupertypeOf(*into.type, *arriving.type);
  into.alternatives = added.size() > kMaxAlternatives ? nullptr : &alternatives_.emplace_back(std::move(added));
  return true;
}

}  // namespace cilbridge::verifier
