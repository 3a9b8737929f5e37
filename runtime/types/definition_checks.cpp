#include "runtime/types/definition_checks.h"

#include "metadata/image.h"
#include "runtime/types/accessibility.h"
#include "runtime/types/constraints.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/module.h"
#include "runtime/types/override_constraints.h"
#include "runtime/types/type_system.h"
#include "runtime/types/variance.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::types {

namespace {

// CoreLib takes every instance of these for an array, a delegate or a box that the runtime made.
void checkBaseAdmitsClasses(Type& definition, Type& base) {
  if (definition.isValueType()) return;
  for (const CoreType special : {CoreType::Array, CoreType::Delegate, CoreType::Enum, CoreType::ValueType}) {
    if (&base == &definition.system().core(special))
      failTypeLoad(definition, "no class may derive from " + base.displayName());
  }
}

// ECMA-335 II.10.1.3. The interfaces that it inherits are the concern of the types that list them.
void checkAccessToBases(Type& definition) {
  const auto check = [&](Type& base) {
    if (!canAccess(definition, base)) failTypeLoad(definition, "access is denied to '" + base.displayName() + "'");
  };
  if (Type* base = definition.baseType()) check(*base);
  Module& module = *definition.module();
  for (const metadata::Token row : module.image().interfaceImplsOf(definition.token())) {
    check(module.resolveTypeUnchecked(module.image().interfaceImpl(row).interface, {definition.typeArguments(), {}}));
  }
}

}  // namespace

void checkDefinition(Type& definition) {
  if (Type* base = definition.baseType()) {
    checkBaseAdmitsClasses(definition, *base);
    checkConstraints(*base);
  }
  for (Type* contract : definition.interfaces()) checkConstraints(*contract);
  checkAccessToBases(definition);
  checkVariance(definition);
  checkImplementations(definition);
  checkOverrideConstraints(definition);
}

}  // namespace cilbridge::types
