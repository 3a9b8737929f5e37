#include "corelib/reflection/accessor_target.h"

#include <algorithm>
#include <string_view>

#include "corelib/reflection/type_name_parser.h"
#include "corelib/reflection/type_names.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/types/module.h"

namespace cilbridge::corelib {
namespace {

using types::Method;
using types::Type;
using types::TypeKind;

constexpr std::string_view kCompilerServices = "System.Runtime.CompilerServices";

// Members are matched in the accessor's generic definition, where M(T) and M(int) differ whatever T becomes.
struct AccessorDeclaration {
  Method& definition;
  AccessorKind kind;
  std::string_view name;
  Type* returnType;
  std::vector<Type*> parameters;
};

[[noreturn]] void rejectAccessor(Method& accessor, std::string_view cause) {
  fail(ErrorKind::BadImage, "Invalid usage of UnsafeAccessorAttribute on {}: {}.", accessor.displayName(), cause);
}

bool canStandFor(Type& declared, Type& named) {
  if (declared.kind() == TypeKind::ByRef) {
    return named.kind() == TypeKind::ByRef && declared.element()->isReferenceType() &&
           canStandFor(*declared.element(), *named.element());
  }
  if (declared.kind() == TypeKind::Pointer) return named.kind() == TypeKind::Pointer;
  return declared.isReferenceType() && named.isReferenceType() && types::isCompatibleWith(named, declared);
}

void applyNamedTypes(AccessorDeclaration& declaration) {
  Method& accessor = declaration.definition;
  const metadata::Image& image = accessor.module()->image();
  for (const metadata::Token parameter : image.paramsOf(accessor.token())) {
    const metadata::Token attribute =
        metadata::findAttribute(image, parameter, kCompilerServices, "UnsafeAccessorTypeAttribute");
    if (attribute.isNil()) continue;
    const metadata::AttributeArguments arguments = metadata::readAttributeArguments(image, attribute);
    const uint32_t sequence = image.param(parameter).sequence;
    if (arguments.fixed.size() != 1 || sequence > declaration.parameters.size()) {
      rejectAccessor(accessor, "its UnsafeAccessorTypeAttribute is malformed");
    }
    Type*& type = sequence == 0 ? declaration.returnType : declaration.parameters[sequence - 1];
    Type& named = resolveTypeName(accessor.module()->assembly(), arguments.fixed[0].text, accessor.genericContext());
    // A returned byref would let the caller store any object in the variable.
    if (!canStandFor(*type, named) || (sequence == 0 && type->kind() == TypeKind::ByRef)) {
      fail(ErrorKind::NotSupported, "{} cannot stand for {} in {}.", type->displayName(), named.displayName(),
           accessor.displayName());
    }
    type = &named;
  }
}

AccessorDeclaration readDeclaration(Method& definition, metadata::Token attribute) {
  const metadata::AttributeArguments arguments = readAttributeArguments(definition.module()->image(), attribute);
  if (!definition.isStatic()) rejectAccessor(definition, "it is not static");
  if (arguments.fixed.size() != 1 ||
      static_cast<uint64_t>(arguments.fixed[0].integer) > static_cast<uint64_t>(AccessorKind::StaticField)) {
    rejectAccessor(definition, "its kind is unknown");
  }
  const types::Signature& signature = definition.signature();
  AccessorDeclaration declaration{definition,
                                  static_cast<AccessorKind>(arguments.fixed[0].integer),
                                  definition.name(),
                                  signature.returnType,
                                  {signature.parameters.begin(), signature.parameters.end()}};
  const metadata::AttributeValue* name = arguments.find("Name");
  if (name != nullptr) declaration.name = name->text;
  if (declaration.kind == AccessorKind::Constructor) {
    if (name != nullptr && !name->text.empty()) rejectAccessor(definition, "a constructor takes no name");
    declaration.name = ".ctor";
  }
  applyNamedTypes(declaration);
  return declaration;
}

Type& ownerOfTarget(const AccessorDeclaration& declaration) {
  const bool isConstructor = declaration.kind == AccessorKind::Constructor;
  if (!isConstructor && declaration.parameters.empty()) rejectAccessor(declaration.definition, "it has no parameter");
  Type& first = isConstructor ? *declaration.returnType : *declaration.parameters.front();
  const bool isByRef = first.kind() == TypeKind::ByRef;
  Type& owner = isByRef ? *first.element() : first;
  if (isConstructor && isByRef) rejectAccessor(declaration.definition, "a constructor does not return a byref");
  if (owner.isTypeDesc() || owner.isArray()) {
    rejectAccessor(declaration.definition, "its target is not a class, struct or interface");
  }
  const bool needsInstance = declaration.kind == AccessorKind::Method || declaration.kind == AccessorKind::Field;
  if (needsInstance && owner.isValueType() && !isByRef) {
    rejectAccessor(declaration.definition, "a struct must be passed by reference");
  }
  return owner;
}

bool matchesDeclaration(Method& candidate, const AccessorDeclaration& declaration) {
  const types::TypeList typeParameters = declaration.definition.methodArguments();
  if (candidate.name() != declaration.name ||
      candidate.isStatic() != (declaration.kind == AccessorKind::StaticMethod) ||
      candidate.methodArguments().size() != typeParameters.size()) {
    return false;
  }
  const types::Signature& signature =
      (typeParameters.empty() ? candidate : candidate.instantiate(typeParameters)).signature();
  const bool isConstructor = declaration.kind == AccessorKind::Constructor;
  return (isConstructor || signature.returnType == declaration.returnType) &&
         std::equal(signature.parameters.begin(), signature.parameters.end(),
                    declaration.parameters.begin() + (isConstructor ? 0 : 1), declaration.parameters.end());
}

constexpr uint32_t kFullName = NameFormat::kNamespace | NameFormat::kQualifiedArguments;

Method& findTargetMethod(Type& owner, const AccessorDeclaration& declaration) {
  Method* found = nullptr;
  for (Method* candidate : owner.methods()) {
    if (!matchesDeclaration(*candidate, declaration)) continue;
    if (found != nullptr) rejectAccessor(declaration.definition, "several methods match it");
    found = candidate;
  }
  if (found != nullptr) return *found;
  fail(ErrorKind::MissingMethod, "Method not found: '{}.{}'.", formatTypeName(owner.definition(), kFullName),
       declaration.name);
}

types::Field& findTargetField(Type& owner, const AccessorDeclaration& declaration) {
  if (declaration.parameters.size() != 1 || declaration.returnType->kind() != TypeKind::ByRef) {
    rejectAccessor(declaration.definition, "a field's accessor takes one parameter and returns a byref");
  }
  for (types::Field* field : owner.fields()) {
    if (field->name() == declaration.name && field->isStatic() == (declaration.kind == AccessorKind::StaticField) &&
        !field->isLiteral() && &field->type() == declaration.returnType->element()) {
      return *field;
    }
  }
  fail(ErrorKind::MissingField, "Field not found: '{}.{}'.", formatTypeName(owner.definition(), kFullName),
       declaration.name);
}

}  // namespace

std::optional<AccessorTarget> findAccessorTarget(Method& accessor) {
  if (accessor.kind() != types::MethodKind::Defined || accessor.hasBody()) return std::nullopt;
  const metadata::Token attribute =
      findAttribute(accessor.module()->image(), accessor.token(), kCompilerServices, "UnsafeAccessorAttribute");
  if (attribute.isNil()) return std::nullopt;

  const AccessorDeclaration declaration = readDeclaration(accessor.definition(), attribute);
  const types::GenericContext context = accessor.genericContext();
  Type& owner = ownerOfTarget(declaration);
  Type& exactOwner = owner.substitute(context);

  AccessorTarget target{declaration.kind};
  for (Type* parameter : declaration.parameters) target.parameters.push_back(&parameter->substitute(context));
  if (declaration.kind == AccessorKind::Field || declaration.kind == AccessorKind::StaticField) {
    target.field = &exactOwner.fieldFor(findTargetField(owner, declaration));
  } else {
    target.method = &exactOwner.methodFor(findTargetMethod(owner, declaration));
    if (!context.methodArguments.empty()) target.method = &target.method->instantiate(context.methodArguments);
  }
  return target;
}

}  // namespace cilbridge::corelib
