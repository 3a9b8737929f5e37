#include "runtime/types/virtual_table.h"

#include <algorithm>
#include <vector>

#include "metadata/custom_attribute.h"
#include "runtime/types/accessibility.h"
#include "runtime/types/assignability.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/store.h"

namespace cilbridge::types {

using metadata::MethodAttributes;
using metadata::Table;
using metadata::Token;

namespace {

using Declared = VirtualTable::Declared;
using TableSlot = VirtualTable::Slot;

constexpr VirtualTable kNoVirtualMethods;

const Declared* findDeclared(std::span<const Declared> list, Token token) {
  const auto found = std::lower_bound(list.begin(), list.end(), token, [](const Declared& declared, Token wanted) {
    return declared.token.value < wanted.value;
  });
  return found != list.end() && found->token == token ? &*found : nullptr;
}

// The definition of the type that a MethodImpl's declaration names, found without instantiating anything.
Type& declaringDefinitionOf(Type& owner, Token declaration) {
  Module& module = *owner.module();
  const metadata::Image& image = module.image();
  Token parent =
      declaration.table() == Table::MethodDef ? image.ownerOf(declaration) : image.memberRef(declaration).parent;
  if (parent.table() == Table::TypeSpec) {
    metadata::SignatureReader reader = image.signatureReader(image.typeSpec(parent).signature);
    if (reader.skipIf(metadata::ElementType::GenericInst)) parent = reader.readGenericInstHeader().genericType;
  }
  return module.resolveTypeUnchecked(parent, {owner.typeArguments(), {}}).definition();
}

// The same signature, or one that differs only by a narrower reference result.
bool mayOverride(Method& body, Method& declaration) {
  const SignatureView bodyView = signatureViewOf(body);
  const SignatureView declarationView = signatureViewOf(declaration);
  if (methodSignaturesMatch(bodyView, declarationView)) return true;
  if (!methodSignaturesMatch(bodyView, declarationView, ReturnTypes::Ignored)) return false;
  Type& result = *body.signature().returnType;
  Type& promised = *declaration.instantiate(body.methodArguments()).signature().returnType;
  const bool mayBeValue = result.isGenericParameter() ? !isKnownReference(result) : result.isValueType();
  return &result == &promised || (!mayBeValue && isCompatibleWith(result, promised));
}

class VirtualTableBuilder {
 public:
  explicit VirtualTableBuilder(Type& definition) : type_(definition), image_(definition.module()->image()) {
    if (Type* base = definition.baseType()) inherited_ = base->virtualTable().slots;
    slots_.assign(inherited_.begin(), inherited_.end());
  }

  const VirtualTable& build() {
    for (const Token token : image_.methodsOf(type_.token())) declare(token);
    std::sort(declared_.begin(), declared_.end(),
              [](const Declared& left, const Declared& right) { return left.token.value < right.token.value; });
    for (const Token token : image_.methodImplsOf(type_.token())) applyMethodImpl(image_.methodImpl(token));
    followOverriddenBodies();
    if (!type_.module()->assembly().isFramework()) checkNarrowedResults();
    Arena& arena = type_.loadContext().store().arena();
    return *arena.make<VirtualTable>(arena.copy<TableSlot>(slots_), arena.copy<Declared>(declared_),
                                     arena.copy<VirtualTable::InterfaceOverride>(interfaceOverrides_));
  }

 private:
  void declare(Token token) {
    if ((image_.methodFlags(token) & MethodAttributes::kVirtual) == 0) return;
    const metadata::MethodDefRow row = image_.methodDef(token);
    if ((row.flags & MethodAttributes::kStatic) != 0 && !type_.isInterface()) {
      failBadMethod(type_, row.name, "is static and virtual outside an interface");
    }
    const Declared* overridden = (row.flags & MethodAttributes::kNewSlot) != 0 ? nullptr : findOverridden(row);
    const uint32_t slot = overridden != nullptr ? overridden->slot : static_cast<uint32_t>(slots_.size());
    declared_.push_back({row.name, row.signature, token, row.flags, slot});
    if (overridden != nullptr) {
      replace(slot, {&type_, token, slot, false});
    } else {
      slots_.push_back({&type_, token, slot, false});
    }
  }

  const Declared* findOverridden(const metadata::MethodDefRow& row) {
    for (Type* level = type_.baseType(); level != nullptr; level = level->baseType()) {
      for (const Declared& candidate : level->virtualTable().declared) {
        if (candidate.name != row.name) continue;
        if (!methodSignaturesMatch(viewIn(type_, row.signature), viewIn(*level, candidate.signature))) continue;
        checkOverridable(*level, candidate, row.name);
        if (!type_.module()->assembly().isFramework() && narrowsAccess(row.flags, *level, candidate.attributes)) {
          failBadMethod(type_, row.name, "cannot reduce the access of the method that it overrides");
        }
        return &candidate;
      }
    }
    return nullptr;
  }

  // The table of ECMA-335 II.10.3.3. A MethodImpl is exempt from it.
  bool narrowsAccess(uint32_t attributes, Type& owner, uint32_t overriddenAttributes) {
    using Access = MethodAttributes;
    const uint32_t access = attributes & Access::kMemberAccessMask;
    const auto seesInternals = [&] { return canAccessMember(type_, owner, Access::kAssembly); };
    if (access == Access::kPublic && (overriddenAttributes & Access::kMemberAccessMask) != Access::kCompilerControlled)
      return false;
    switch (overriddenAttributes & Access::kMemberAccessMask) {
      case Access::kCompilerControlled: return type_.module() != owner.module();
      case Access::kPrivate: return access < Access::kPrivate;
      case Access::kFamAndAssem: return access < Access::kFamAndAssem || (access < Access::kFamily && !seesInternals());
      case Access::kAssembly: return (access != Access::kAssembly && access != Access::kFamOrAssem) || !seesInternals();
      case Access::kFamily: return access < Access::kFamily;
      case Access::kFamOrAssem:
        return access < Access::kFamily || (access == Access::kFamily && type_.module() == owner.module());
      default: return true;
    }
  }

  // ECMA-335 II.10.3.3.
  void checkOverridable(Type& owner, const Declared& overridden, std::string_view name) {
    if ((overridden.attributes & MethodAttributes::kFinal) != 0) failBadMethod(type_, name, "overrides a final method");
    if ((overridden.attributes & MethodAttributes::kStrict) != 0 && !type_.module()->assembly().isFramework() &&
        !canAccessMember(type_, owner, overridden.attributes)) {
      failBadMethod(type_, name, "is overriding a method that is not visible from that assembly");
    }
  }

  void replace(uint32_t slot, TableSlot replacement) {
    const bool wasPreserving = slot < inherited_.size() && inherited_[slot].preservesBaseOverrides;
    replacement.preservesBaseOverrides |= wasPreserving;
    slots_[slot] = replacement;
    if (!replacement.preservesBaseOverrides || slot >= inherited_.size()) return;
    for (TableSlot& other : slots_) {
      if (other.holdsSameAs(inherited_[slot]) || other.holdsSameAs(replacement)) other = replacement;
    }
  }

  // A method named by a MethodImpl, which must be a virtual one of this type or a base type.
  const Declared& ownOrInherited(Method& method) {
    Type& owner = method.owner();
    const Declared* declared = nullptr;
    if (type_.ancestorDefinedBy(owner.definition()) == &owner) {
      declared = &owner == &type_ ? findDeclared(declared_, method.token()) : owner.virtualTable().find(method.token());
    }
    if (declared == nullptr)
      failBadMethod(type_, method.name(), "is named by a MethodImpl but is not one of its virtual methods");
    return *declared;
  }

  void applyMethodImpl(const metadata::MethodImplRow& row) {
    Type& declaring = declaringDefinitionOf(type_, row.declaration);
    if (declaring.isInterface()) {
      interfaceOverrides_.push_back({&declaring, methodNameOf(image_, row.declaration), row});
      return;
    }
    Method& declaration = resolveMethodImplEnd(type_, row.declaration);
    Method& body = resolveMethodImplEnd(type_, row.body);
    const Declared& overridden = ownOrInherited(declaration);
    checkOverridable(declaration.owner(), overridden, body.name());
    if (!mayOverride(body, declaration))
      failBadMethod(type_, body.name(), "does not match the method that it overrides");
    const bool preserves = metadata::hasAttribute(body.module()->image(), body.token(),
                                                  "System.Runtime.CompilerServices", "PreserveBaseOverridesAttribute");
    replace(overridden.slot, {&body.owner().definition(), body.token(), ownOrInherited(body).slot, preserves});
  }

  // ECMA-335 II.10.3.4: overriding the body of a base type's MethodImpl also overrides what that body implements.
  void followOverriddenBodies() {
    for (size_t i = 0; i < inherited_.size(); ++i) {
      const TableSlot& old = inherited_[i];
      if (slots_[i].holdsSameAs(old) && inherited_[old.ownSlot].holdsSameAs(old)) slots_[i] = slots_[old.ownSlot];
    }
  }

  // Overriding a method also overrides one that narrowed its result, and the narrower result must then be kept.
  void checkNarrowedResults() {
    const auto methodIn = [&](const TableSlot& slot) -> Method& {
      return type_.ancestorDefinedBy(*slot.definition)->method(slot.method);
    };
    for (size_t i = 0; i < inherited_.size(); ++i) {
      const TableSlot& old = inherited_[i];
      if (!old.preservesBaseOverrides || old.ownSlot != i || slots_[i].holdsSameAs(old)) continue;
      if (mayOverride(methodIn(slots_[i]), methodIn(old))) continue;
      failBadMethod(type_, methodIn(slots_[i]).name(), "widens the result of '" + methodIn(old).displayName() + "'");
    }
  }

  Type& type_;
  const metadata::Image& image_;
  std::span<const TableSlot> inherited_;
  std::vector<TableSlot> slots_;
  std::vector<Declared> declared_;
  std::vector<VirtualTable::InterfaceOverride> interfaceOverrides_;
};

}  // namespace

const VirtualTable::Declared* VirtualTable::find(Token method) const { return findDeclared(declared, method); }

std::string_view methodNameOf(const metadata::Image& image, Token method) {
  return method.table() == Table::MethodDef ? image.methodDef(method).name : image.memberRef(method).name;
}

Method& resolveMethodImplEnd(Type& definition, Token method) {
  const Member member = definition.module()->resolveMemberUnchecked(method, {definition.typeArguments(), {}});
  Method* const* found = std::get_if<Method*>(&member);
  if (found == nullptr || (*found)->kind() != MethodKind::Defined)
    failTypeLoad(definition, "a MethodImpl names no method");
  return **found;
}

SignatureView signatureViewOf(const Method& method) {
  return viewIn(method.owner(), method.module()->image().methodDef(method.token()).signature);
}

const VirtualTable& Type::virtualTable() {
  if (isTypeDesc()) return kNoVirtualMethods;
  if (isArray()) return baseType()->virtualTable();
  return system_->lock().once(definition_->virtualTable_,
                              [&]() -> const VirtualTable& { return VirtualTableBuilder(*definition_).build(); });
}

}  // namespace cilbridge::types
