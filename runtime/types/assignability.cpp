#include "runtime/types/assignability.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/types/load_errors.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::ElementType;
using metadata::GenericParamAttributes;

namespace {

// With contravariance and generic inheritance the relation is undecidable, so one question has a budget.
constexpr size_t kMaxCompatibilityDepth = 600;  // above kMaxTypeDepth, for arrays of arrays
constexpr uint32_t kMaxCompatibilitySteps = 100'000;

// ECMA-335 I.8.7, the reduced type. Unlike in the text, bool and char stay apart from the integers.
ElementType reducedTypeOf(Type& type) {
  using enum ElementType;
  switch (const ElementType element = type.underlyingType().elementType()) {
    case U1: return I1;
    case U2: return I2;
    case U4: return I4;
    case U8: return I8;
    case U: return I;
    default: return element;
  }
}

bool isConstrainedToClass(Type& parameter) {
  std::vector<Type*> reached = {&parameter};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (Type* constraint : reached[i]->parameterConstraints()) {
      if (constraint->isGenericParameter()) {
        if (std::find(reached.begin(), reached.end(), constraint) == reached.end()) reached.push_back(constraint);
        continue;
      }
      // Value types derive from these three.
      const bool admitsValues = derivesFrom(parameter.system().core(CoreType::Enum), *constraint);
      if (constraint->isReferenceType() && !constraint->isInterface() && !admitsValues) return true;
    }
  }
  return false;
}

class Compatibility {
 public:
  bool holds(Type& source, Type& target) {
    if (&source == &target) return true;
    const std::pair<Type*, Type*> question(&source, &target);
    if (std::find(open_.begin(), open_.end(), question) != open_.end()) return false;
    open_.push_back(question);
    if (open_.size() > kMaxCompatibilityDepth || ++steps_ > kMaxCompatibilitySteps) {
      failTypeLoad(*open_.front().first,
                   fmt::format("its variant interfaces expand without end, or past {} levels or {} steps",
                               kMaxCompatibilityDepth, kMaxCompatibilitySteps));
    }
    const bool result = decide(source, target);
    open_.pop_back();
    return result;
  }

  // For distinct types.
  bool decide(Type& source, Type& target) {
    if (source.isGenericParameter()) return parameterHolds(source, target);
    if (source.isTypeDesc()) {
      return source.kind() == target.kind() && source.element() != nullptr &&
             elementsHold(*source.element(), *target.element());
    }
    if (target.isArray()) return source.isArray() && arraysHold(source, target);
    if (target.isInterface()) return implements(source, target);
    if (target.kind() != TypeKind::Class) return false;
    if (source.isInterface()) return &target == &target.system().core(CoreType::Object);
    Type* ancestor = source.ancestorDefinedBy(target.definition());
    return ancestor != nullptr && variesTo(*ancestor, target);
  }

 private:
  bool parameterHolds(Type& parameter, Type& target) {
    TypeSystem& system = parameter.system();
    if (&target == &system.core(CoreType::Object)) return true;
    const bool isStruct =
        (parameter.parameterAttributes() & GenericParamAttributes::kNotNullableValueTypeConstraint) != 0;
    if (isStruct && &target == &system.core(CoreType::ValueType)) return true;
    const TypeList constraints = parameter.parameterConstraints();
    return std::any_of(constraints.begin(), constraints.end(),
                       [&](Type* constraint) { return holds(*constraint, target); });
  }

  bool elementsHold(Type& source, Type& target) {
    if (&source == &target) return true;
    if (isKnownReference(source)) return holds(source, target);
    return source.underlyingType().isPrimitive() && reducedTypeOf(source) == reducedTypeOf(target);
  }

  bool arraysHold(Type& source, Type& target) {
    const bool shapesAgree =
        target.kind() == TypeKind::Vector ? source.kind() == TypeKind::Vector : source.rank() == target.rank();
    return shapesAgree && elementsHold(*source.element(), *target.element());
  }

  bool implements(Type& source, Type& target) {
    if (source.isInterface() && variesTo(source, target)) return true;
    const bool isGeneric = !target.typeArguments().empty();
    if (source.isArray() && !isGeneric) return implements(*source.baseType(), target);
    const bool isVector = source.kind() == TypeKind::Vector;
    // The definition's list serves every instantiation, and only the entries of interest need be substituted.
    for (Type* open : source.definition().interfaces()) {
      if (&open->definition() != &target.definition()) continue;
      if (isVector) return elementsHold(*source.element(), *target.typeArguments().front());
      if (variesTo(source.isArray() ? *open : open->substitute({source.typeArguments(), {}}), target)) return true;
    }
    return false;
  }

  // ECMA-335 II.9.5.
  bool variesTo(Type& source, Type& target) {
    if (&source == &target) return true;
    if (&source.definition() != &target.definition() || !(source.isInterface() || source.isDelegate())) return false;
    const TypeList parameters = source.definition().typeArguments();
    for (size_t i = 0; i < parameters.size(); ++i) {
      Type* from = source.typeArguments()[i];
      Type* to = target.typeArguments()[i];
      if (from == to) continue;
      const uint32_t variance = parameters[i]->parameterAttributes() & GenericParamAttributes::kVarianceMask;
      if (variance == GenericParamAttributes::kContravariant) std::swap(from, to);
      if (variance == 0 || !isKnownReference(*from) || !holds(*from, *to)) return false;
    }
    return true;
  }

  std::vector<std::pair<Type*, Type*>> open_;  // the questions that are being decided
  uint32_t steps_ = 0;
};

}  // namespace

bool isKnownReference(Type& type) {
  if (!type.isGenericParameter()) return type.isReferenceType();
  return (type.parameterAttributes() & GenericParamAttributes::kReferenceTypeConstraint) != 0 ||
         isConstrainedToClass(type);
}

bool isCompatibleWith(Type& source, Type& target) {
  return &source == &target || Compatibility().decide(source, target);
}

bool canUnboxAs(Type& boxed, Type& target) { return &boxed.underlyingType() == &target.underlyingType(); }

bool derivesFrom(Type& type, Type& ancestor) { return type.ancestorDefinedBy(ancestor.definition()) == &ancestor; }

}  // namespace cilbridge::types
