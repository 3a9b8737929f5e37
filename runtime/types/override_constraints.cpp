#include "runtime/types/override_constraints.h"

#include <algorithm>
#include <vector>

#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/types/interface_dispatch.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/type_system.h"
#include "runtime/types/virtual_table.h"

namespace cilbridge::types {

namespace {

// A method's type parameter, with its constraints in terms of the method's owner and of other parameters.
struct ConstrainedParameter {
  ConstrainedParameter(Method& method, size_t index, TypeList names) {
    Type& parameter = *method.definition().methodArguments()[index];
    flags = parameter.parameterAttributes();
    for (Type* bound : parameter.parameterConstraints())
      bounds.push_back(&bound->substitute({method.owner().typeArguments(), names}));
  }

  bool has(uint32_t flag) const { return (flags & flag) != 0; }

  template <class Predicate>
  bool hasBound(Predicate predicate) const {
    return std::any_of(bounds.begin(), bounds.end(), [&](Type* bound) { return predicate(*bound); });
  }

  uint32_t flags;
  std::vector<Type*> bounds;
};

// ECMA-335 II.9.9: whatever suits the overridden method's type parameter must suit the overrider's.
bool implies(const ConstrainedParameter& declared, const ConstrainedParameter& actual, TypeSystem& system) {
  using Flags = metadata::GenericParamAttributes;
  const auto admitsOnlyClasses = [&](Type& bound) {
    return !bound.isGenericParameter() && bound.isReferenceType() && !bound.isInterface() &&
           !isCompatibleWith(system.core(CoreType::Enum), bound);
  };
  const bool isClass = declared.has(Flags::kReferenceTypeConstraint) || declared.hasBound(admitsOnlyClasses);
  const bool isStruct = declared.has(Flags::kNotNullableValueTypeConstraint) ||
                        declared.hasBound([](Type& bound) { return bound.isValueType() && !bound.isNullable(); });
  const bool isConstructible = isStruct || declared.has(Flags::kDefaultConstructorConstraint);
  if ((actual.has(Flags::kReferenceTypeConstraint) && !isClass) ||
      (actual.has(Flags::kNotNullableValueTypeConstraint) && !isStruct) ||
      (actual.has(Flags::kDefaultConstructorConstraint) && !isConstructible) ||
      (declared.has(Flags::kAllowByRefLike) && !actual.has(Flags::kAllowByRefLike))) {
    return false;
  }
  return !actual.hasBound([&](Type& needed) {
    if (&needed == &system.core(CoreType::Object) || (isStruct && &needed == &system.core(CoreType::ValueType)))
      return false;
    return !declared.hasBound([&](Type& known) { return isCompatibleWith(known, needed); });
  });
}

bool isGenericMethod(const Type& owner, metadata::Blob signature) {
  return owner.module()->image().signatureReader(signature).readMethodHeader().genericParameterCount != 0;
}

bool hasGenericVirtualMethods(Type& type) {
  for (Type* level = &type; level != nullptr; level = level->baseType()) {
    for (const VirtualTable::Declared& declared : level->virtualTable().declared) {
      if (isGenericMethod(*level, declared.signature)) return true;
    }
  }
  return false;
}

void checkOverrider(Type& definition, Method& method, Method& overridden) {
  if (acceptsTypeArgumentsOf(method, overridden)) return;
  failBadMethod(definition, method.name(),
                fmt::format("asks more of its type arguments than '{}' does", overridden.displayName()));
}

void checkExplicitOverriders(Type& definition) {
  const metadata::Image& image = definition.module()->image();
  for (const metadata::Token token : image.methodImplsOf(definition.token())) {
    const metadata::MethodImplRow row = image.methodImpl(token);
    const bool isDefined = row.body.table() == metadata::Table::MethodDef;
    if (!isGenericMethod(definition,
                         isDefined ? image.methodDef(row.body).signature : image.memberRef(row.body).signature))
      continue;
    checkOverrider(definition, resolveMethodImplEnd(definition, row.body),
                   resolveMethodImplEnd(definition, row.declaration));
  }
}

// The nearest inherited method whose own slot it is, whatever a MethodImpl has put there. Null for a new slot.
Method* inheritedOwnerOfSlot(Type& definition, uint32_t slot) {
  for (Type* level = definition.baseType(); level != nullptr; level = level->baseType()) {
    if (slot >= level->virtualTable().slots.size()) break;
    for (const VirtualTable::Declared& declared : level->virtualTable().declared) {
      if (declared.slot == slot) return &level->method(declared.token);
    }
  }
  return nullptr;
}

void checkOverridersByName(Type& definition) {
  for (const VirtualTable::Declared& declared : definition.virtualTable().declared) {
    if (!isGenericMethod(definition, declared.signature)) continue;
    if (Method* overridden = inheritedOwnerOfSlot(definition, declared.slot)) {
      checkOverrider(definition, definition.method(declared.token), *overridden);
    }
  }
}

// An inherited method can implement an interface that its own class knows nothing of.
void checkImplementers(Type& definition) {
  if (definition.isInterface() || definition.interfaces().empty() || !hasGenericVirtualMethods(definition)) return;
  for (Type* contract : definition.interfaces()) {
    for (const VirtualTable::Declared& declared : contract->virtualTable().declared) {
      if (!isGenericMethod(*contract, declared.signature)) continue;
      Method& implemented = contract->method(declared.token);
      for (Method* method : interfaceCandidates(definition, implemented))
        checkOverrider(definition, *method, implemented);
    }
  }
}

}  // namespace

bool acceptsTypeArgumentsOf(Method& method, Method& overridden) {
  const TypeList names = method.definition().methodArguments();
  if (names.size() != overridden.methodArguments().size()) return false;
  for (size_t i = 0; i < names.size(); i++) {
    if (!implies({overridden, i, names}, {method, i, names}, method.owner().system())) return false;
  }
  return true;
}

void checkOverrideConstraints(Type& definition) {
  checkExplicitOverriders(definition);
  checkOverridersByName(definition);
  checkImplementers(definition);
}

}  // namespace cilbridge::types
