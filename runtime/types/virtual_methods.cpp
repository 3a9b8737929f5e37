#include "runtime/types/virtual_methods.h"

#include <vector>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/types/interface_dispatch.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/type_system.h"
#include "runtime/types/virtual_table.h"

namespace cilbridge::types {

using metadata::MethodAttributes;

namespace {

Method* findVectorImplementation(Type& vector, Method& declared) {
  if (!isCompatibleWith(vector, declared.owner())) return nullptr;
  Method* helper = vector.system().coreType("System", "SZArrayHelper").findMethod(declared.name());
  return helper != nullptr ? &helper->instantiate(declared.owner().typeArguments()) : nullptr;
}

Method* findInterfaceImplementation(Type& receiver, Method& declared) {
  const std::vector<Method*> candidates = interfaceCandidates(receiver, declared);
  if (candidates.size() > 1) {
    fail(ErrorKind::AmbiguousImplementation,
         "Could not call method '{}' on interface '{}' with type '{}' from assembly '{}' because there are multiple "
         "incompatible interface methods overriding this method.",
         declared.name(), declared.owner().displayName(), receiver.displayName(),
         receiver.module()->assembly().name().displayName());
  }
  return candidates.empty() ? nullptr : candidates.front();
}

Method* findClassImplementation(Type& receiver, Method& declared) {
  Type& actual = receiver.isInterface() ? receiver.system().core(CoreType::Object) : receiver;
  if (actual.ancestorDefinedBy(declared.owner().definition()) == nullptr) return nullptr;
  return &methodInSlot(actual, declared.slot());
}

void checkInterfaceImplemented(Type& definition, Type& contract) {
  for (const VirtualTable::Declared& declared : contract.virtualTable().declared) {
    // One that is final as well makes another interface's method abstract again, and is not itself to be implemented.
    if ((declared.attributes & (MethodAttributes::kAbstract | MethodAttributes::kFinal)) != MethodAttributes::kAbstract)
      continue;
    if (interfaceCandidates(definition, contract.method(declared.token)).empty())
      failUnimplemented(definition, declared.name);
  }
}

}  // namespace

uint32_t virtualSlotCount(Type& type) { return static_cast<uint32_t>(type.virtualTable().slots.size()); }

Method& methodInSlot(Type& type, uint32_t slot) {
  const std::span<const VirtualTable::Slot> slots = type.virtualTable().slots;
  CILBRIDGE_CHECK(slot < slots.size(), "the type has no such virtual slot");
  return type.ancestorDefinedBy(*slots[slot].definition)->method(slots[slot].method);
}

Method* findImplementation(Type& receiver, Method& declared) {
  if (!declared.isVirtual()) return &declared;
  Type& owner = declared.owner();
  if (receiver.kind() == TypeKind::Vector && owner.isInterface() && !owner.typeArguments().empty()) {
    return findVectorImplementation(receiver, declared);
  }
  Method& generic = declared.uninstantiated();
  Method* found =
      owner.isInterface() ? findInterfaceImplementation(receiver, generic) : findClassImplementation(receiver, generic);
  if (found == nullptr || found->isAbstract()) return nullptr;
  return &generic == &declared ? found : &found->instantiate(declared.methodArguments());
}

void checkImplementations(Type& definition) {
  const VirtualTable& table = definition.virtualTable();
  if (definition.isAbstract() || definition.isInterface()) return;
  for (const VirtualTable::Slot& slot : table.slots) {
    const VirtualTable::Declared& declared = *slot.definition->virtualTable().find(slot.method);
    if ((declared.attributes & MethodAttributes::kAbstract) != 0) failUnimplemented(definition, declared.name);
  }
  // A concrete base type has answered for its own, and CoreLib's Enum does for every enum.
  Type* base = definition.baseType();
  const bool isBaseComplete = base != nullptr && (!base->isAbstract() || definition.isEnum());
  for (Type* contract : definition.interfaces()) {
    if (!isBaseComplete || !hasInterface(*base, *contract)) checkInterfaceImplemented(definition, *contract);
  }
}

}  // namespace cilbridge::types
