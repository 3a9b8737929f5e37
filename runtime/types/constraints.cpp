#include "runtime/types/constraints.h"

#include <algorithm>

#include "metadata/error.h"
#include "runtime/types/assignability.h"

namespace cilbridge::types {

using metadata::GenericParamAttributes;

namespace {

bool hasConstraintFlag(const Type& parameter, uint32_t flag) { return (parameter.parameterAttributes() & flag) != 0; }

bool isKnownPlainValue(Type& type) {
  if (type.isGenericParameter())
    return hasConstraintFlag(type, GenericParamAttributes::kNotNullableValueTypeConstraint);
  return type.isValueType() && !type.isNullable();
}

bool isKnownConstructible(Type& type) {
  if (type.isValueType() || isKnownPlainValue(type)) return true;
  if (type.isGenericParameter()) return hasConstraintFlag(type, GenericParamAttributes::kDefaultConstructorConstraint);
  const Method* constructor = type.isAbstract() ? nullptr : type.defaultConstructor();
  return constructor != nullptr && (constructor->attributes() & metadata::MethodAttributes::kMemberAccessMask) ==
                                       metadata::MethodAttributes::kPublic;
}

bool mayBeByRefLike(Type& type) {
  return type.isByRefLike() || hasConstraintFlag(type, GenericParamAttributes::kAllowByRefLike);
}

// The position of the first argument that breaks its parameter's constraints.
std::optional<size_t> findViolation(TypeList arguments, TypeList parameters, const GenericContext& context) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] != parameters[i] && !satisfiesConstraints(*arguments[i], *parameters[i], context)) return i;
  }
  return std::nullopt;
}

std::optional<size_t> findViolation(Type& type) {
  return findViolation(type.typeArguments(), type.definition().typeArguments(), {type.typeArguments(), {}});
}

std::optional<size_t> findViolation(Method& method) {
  return findViolation(method.methodArguments(), method.definition().methodArguments(), method.genericContext());
}

[[noreturn]] void failViolation(size_t index, TypeList arguments, TypeList parameters, const std::string& generic) {
  fail(ErrorKind::TypeLoad, "GenericArguments[{}], '{}', on '{}' violates the constraint of type parameter '{}'.",
       index, arguments[index]->displayName(), generic, parameters[index]->name());
}

}  // namespace

bool satisfiesConstraints(Type& argument, Type& parameter, const GenericContext& context) {
  using Flags = GenericParamAttributes;
  if ((argument.isTypeDesc() && !argument.isGenericParameter()) ||
      argument.elementType() == metadata::ElementType::Void)
    return false;
  if (mayBeByRefLike(argument) && !hasConstraintFlag(parameter, Flags::kAllowByRefLike)) return false;
  if (hasConstraintFlag(parameter, Flags::kReferenceTypeConstraint) && !isKnownReference(argument)) return false;
  if (hasConstraintFlag(parameter, Flags::kNotNullableValueTypeConstraint) && !isKnownPlainValue(argument))
    return false;
  if (hasConstraintFlag(parameter, Flags::kDefaultConstructorConstraint) && !isKnownConstructible(argument))
    return false;
  const TypeList constraints = parameter.parameterConstraints();
  return std::all_of(constraints.begin(), constraints.end(),
                     [&](Type* constraint) { return isCompatibleWith(argument, constraint->substitute(context)); });
}

bool satisfiesConstraints(Type& type) { return !findViolation(type); }

bool satisfiesConstraints(Method& method) { return !findViolation(method); }

void checkConstraints(Type& type) {
  if (type.meetsConstraints_.load(std::memory_order_relaxed)) return;
  if (type.element() != nullptr) checkConstraints(*type.element());
  for (Type* argument : type.typeArguments()) checkConstraints(*argument);
  if (const auto index = type.containsGenericParameters() ? std::nullopt : findViolation(type)) {
    failViolation(*index, type.typeArguments(), type.definition().typeArguments(), type.definition().displayName());
  }
  type.meetsConstraints_.store(true, std::memory_order_relaxed);
}

void checkConstraints(Method& method) {
  checkConstraints(method.owner());
  for (Type* argument : method.methodArguments()) checkConstraints(*argument);
  if (const auto index = method.containsGenericParameters() ? std::nullopt : findViolation(method)) {
    failViolation(*index, method.methodArguments(), method.definition().methodArguments(), method.displayName());
  }
}

}  // namespace cilbridge::types
