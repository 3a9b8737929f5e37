#include "runtime/types/accessibility.h"

#include <algorithm>

#include "metadata/assembly_name.h"
#include "metadata/text.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// Fields and methods encode their accessibility alike.
using MemberAccess = metadata::MethodAttributes;

namespace {

bool listsAssembly(std::span<const std::string_view> names, const Assembly& assembly) {
  return std::any_of(names.begin(), names.end(),
                     [&](std::string_view name) { return equalsIgnoringCase(name, assembly.name().name); });
}

bool ignoresChecks(const Type& from, const Type& target) {
  return listsAssembly(from.module()->assembly().friendships().ignoresAccessChecksTo, target.module()->assembly());
}

bool seesInternals(const Type& from, const Type& target) {
  Assembly& home = target.module()->assembly();
  return &from.module()->assembly() == &home ||
         listsAssembly(home.friendships().internalsVisibleTo, from.module()->assembly());
}

bool isWithin(Type& from, Type& owner) {
  for (Type* scope = &from.definition(); scope != nullptr; scope = scope->enclosingType()) {
    if (scope == &owner.definition()) return true;
  }
  return false;
}

bool isWithinFamily(Type& from, Type& owner) {
  const auto isOwner = [&](Type* contract) { return &contract->definition() == &owner.definition(); };
  for (Type* scope = &from.definition(); scope != nullptr; scope = scope->enclosingType()) {
    if (scope->ancestorDefinedBy(owner.definition()) != nullptr) return true;
    if (owner.isInterface() && std::any_of(scope->interfaces().begin(), scope->interfaces().end(), isOwner))
      return true;
  }
  return false;
}

bool accessPermits(uint32_t access, Type& from, Type& owner) {
  switch (access) {
    case MemberAccess::kPublic: return true;
    case MemberAccess::kCompilerControlled: return from.module() == owner.module();
    case MemberAccess::kPrivate:
      return isWithin(from, owner) || (owner.token().row() == 1 && from.module() == owner.module());  // global
    case MemberAccess::kAssembly: return seesInternals(from, owner);
    case MemberAccess::kFamily: return isWithinFamily(from, owner);
    case MemberAccess::kFamAndAssem: return seesInternals(from, owner) && isWithinFamily(from, owner);
    case MemberAccess::kFamOrAssem: return seesInternals(from, owner) || isWithinFamily(from, owner);
    default: return false;
  }
}

uint32_t visibilityAsMemberAccess(const Type& type) {
  using metadata::TypeAttributes;
  switch (type.attributes() & TypeAttributes::kVisibilityMask) {
    case TypeAttributes::kPublic:
    case TypeAttributes::kNestedPublic: return MemberAccess::kPublic;
    case TypeAttributes::kNestedPrivate: return MemberAccess::kPrivate;
    case TypeAttributes::kNestedFamily: return MemberAccess::kFamily;
    case TypeAttributes::kNestedFamAndAssem: return MemberAccess::kFamAndAssem;
    case TypeAttributes::kNestedFamOrAssem: return MemberAccess::kFamOrAssem;
    default: return MemberAccess::kAssembly;
  }
}

bool canAccessDefinition(Type& from, Type& definition) {
  Type* enclosing = definition.enclosingType();
  if (enclosing == nullptr) return canAccessMember(from, definition, visibilityAsMemberAccess(definition));
  return canAccessDefinition(from, *enclosing) &&
         canAccessMember(from, *enclosing, visibilityAsMemberAccess(definition));
}

// Code is specialized, so it also meets the types that it was instantiated over, which it names only as parameters.
class AccessCheck {
 public:
  AccessCheck(Type& from, TypeList methodArguments) : from_(from), methodArguments_(methodArguments) {}

  bool allows(Type& target) {
    if (target.isGenericParameter() || isListed(from_.typeArguments(), target) || isListed(methodArguments_, target))
      return true;
    if (target.element() != nullptr) return allows(*target.element());
    if (target.kind() == TypeKind::FunctionPointer) {
      return allows(*target.pointedSignature().returnType) && allows(target.pointedSignature().parameters);
    }
    return canAccessDefinition(from_, target.definition()) && allows(target.typeArguments());
  }

  bool allows(Method& target) {
    return allows(target.owner()) && canAccessMember(from_, target.owner(), target.attributes()) &&
           allows(target.methodArguments());
  }

  bool allows(Field& target) {
    return allows(target.owner()) && canAccessMember(from_, target.owner(), target.attributes());
  }

 private:
  static bool isListed(TypeList list, Type& type) { return std::find(list.begin(), list.end(), &type) != list.end(); }

  bool allows(TypeList types) {
    return std::all_of(types.begin(), types.end(), [&](Type* type) { return allows(*type); });
  }

  Type& from_;
  TypeList methodArguments_;
};

}  // namespace

bool canAccessMember(Type& from, Type& owner, uint32_t attributes) {
  return accessPermits(attributes & MemberAccess::kMemberAccessMask, from, owner) || ignoresChecks(from, owner);
}

bool canAccess(Type& from, Type& target) { return AccessCheck(from, {}).allows(target); }
bool canAccess(Type& from, Method& target) { return AccessCheck(from, {}).allows(target); }
bool canAccess(Type& from, Field& target) { return AccessCheck(from, {}).allows(target); }

bool canAccess(Method& from, Type& target) { return AccessCheck(from.owner(), from.methodArguments()).allows(target); }
bool canAccess(Method& from, Method& target) {
  return AccessCheck(from.owner(), from.methodArguments()).allows(target);
}
bool canAccess(Method& from, Field& target) { return AccessCheck(from.owner(), from.methodArguments()).allows(target); }

}  // namespace cilbridge::types
