#include "runtime/vm/dispatch.h"

#include <memory>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/assignability.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dynamic_castable.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

using VirtualSlot = std::atomic<const void*>;

constexpr DispatchTable::Entry kEmptyBucket{};

DispatchTable& dispatchTableOf(types::Type& type) {
  return *static_cast<DispatchTable*>(type.dispatch.load(std::memory_order_acquire));
}

VirtualSlot* virtualSlotsOf(DispatchTable& table) { return reinterpret_cast<VirtualSlot*>(&table + 1); }

// At least as many as the type has. Most of the framework's types never see a virtual call, and are spared working out
// what overrides what. For any other type that work also finds its faults.
size_t slotsToReserveFor(types::Type& type) {
  if (type.isArray()) return slotsToReserveFor(*type.baseType());
  if (type.isTypeDesc() || !type.module()->assembly().isFramework()) return types::virtualSlotCount(type);
  size_t count = type.baseType() != nullptr ? slotsToReserveFor(*type.baseType()) : 0;
  const metadata::Image& image = type.module()->image();
  for (const metadata::Token method : image.methodsOf(type.token())) {
    if ((image.methodFlags(method) & metadata::MethodAttributes::kVirtual) != 0) count++;
  }
  return count;
}

void makeDispatchTable(Thread& thread, types::Type& type) {
  const size_t slotCount = slotsToReserveFor(type.load());
  const size_t size = sizeof(DispatchTable) + slotCount * sizeof(VirtualSlot);
  auto* table = new (allocateIn(thread, type.loadContext(), size, alignof(DispatchTable))) DispatchTable;
  for (auto& bucket : table->buckets) bucket.store(&kEmptyBucket, std::memory_order_relaxed);
  std::uninitialized_value_construct_n(virtualSlotsOf(*table), slotCount);
  publishOnce<void>(type.dispatch, table);
}

const DispatchTable::Entry* recall(types::Type& type, const void* key) {
  const auto* entry = dispatchTableOf(type).buckets[DispatchTable::bucketOf(key)].load(std::memory_order_acquire);
  while (entry != nullptr && entry->key != key) entry = entry->next;
  return entry;
}

// The key is a Type or a Method. The value lives for as long as the key and the type both do.
template <class Key>
void remember(Thread& thread, types::Type& type, const Key* key, uintptr_t value) {
  using Entry = DispatchTable::Entry;
  std::atomic<const Entry*>& bucket = dispatchTableOf(type).buckets[DispatchTable::bucketOf(key)];
  types::LoadContext& home = type.loadContext();
  void* memory = home.canRelyOn(key->loadContext())
                     ? allocateIn(thread, home, sizeof(Entry), alignof(Entry))
                     : &thread.shared().unloader.makeGuestEntry(bucket, home, key->loadContext());
  auto* entry = new (memory) Entry{key, value, nullptr};
  const Entry* head = bucket.load(std::memory_order_acquire);
  do {
    entry->next = head == &kEmptyBucket ? nullptr : head;
  } while (!bucket.compare_exchange_weak(head, entry, std::memory_order_acq_rel));
}

struct Implementation {
  types::Method& method;
  bool holdsForType;
};

Implementation implementationFor(Thread& thread, const Root& receiver, types::Method& declared) {
  if (!declared.isVirtual()) return {declared, false};
  types::Type& type = typeOf(receiver);
  if (decidesItsInterfaces(thread, type, declared.owner()) && !types::isCompatibleWith(type, declared.owner())) {
    return {findDynamicImplementation(thread, receiver, declared), false};
  }
  types::Method* found = types::findImplementation(type, declared);
  if (found == nullptr || found->isAbstract()) {
    fail(ErrorKind::EntryPointNotFound, "{} has no implementation of {}.", type.displayName(), declared.displayName());
  }
  return {*found, true};
}

// Null for the methods that the buckets hold.
VirtualSlot* slotFor(types::Type& type, types::Method& declared) {
  if (!declared.isVirtual() || declared.owner().isInterface() || !declared.methodArguments().empty()) return nullptr;
  if (declared.slot() >= types::virtualSlotCount(type)) return nullptr;  // unverifiable code; it fails by name
  return virtualSlotsOf(dispatchTableOf(type)) + declared.slot();
}

}  // namespace

void prepareForInstances(Thread& thread, types::Type& type) {
  if (type.dispatch.load(std::memory_order_acquire) == nullptr) makeDispatchTable(thread, type);
}

const void* resolveVirtualEntry(Thread& thread, gc::Object* object, types::Method& declared) {
  if (object == nullptr) throwFault(thread, Fault::NullReference);
  types::Type& type = typeOf(object);
  if (const DispatchTable::Entry* known = recall(type, &declared)) return detail::fromWord<const void*>(known->value);
  const Root receiver(thread, object);  // working out the slots may bind an assembly
  VirtualSlot* slot = slotFor(type, declared);
  if (const void* known = slot != nullptr ? slot->load(std::memory_order_acquire) : nullptr) return known;

  const Implementation found = implementationFor(thread, receiver, declared);
  const void* entry = boxedEntryOf(thread, found.method);
  if (slot != nullptr) {
    slot->store(entry, std::memory_order_release);
  } else if (found.holdsForType) {
    remember(thread, type, &declared, uintptr_t(entry));
  }
  return entry;
}

types::Method& resolveVirtual(Thread& thread, gc::Object* object, types::Method& declared) {
  return *methodOfEntry(thread, resolveVirtualEntry(thread, object, declared));
}

bool isInstanceOf(Thread& thread, gc::Object* object, types::Type& target) {
  if (object == nullptr) return false;
  types::Type& type = typeOf(object);
  if (const DispatchTable::Entry* known = recall(type, &target)) return known->value != 0;

  const Root held(thread, object);
  const bool isCompatible = types::isCompatibleWith(type, target.isNullable() ? *target.typeArguments()[0] : target);
  if (!isCompatible && decidesItsInterfaces(thread, type, target)) {
    return claimsInterface(thread, held, target, /*mayThrow=*/false);
  }
  remember(thread, type, &target, isCompatible ? 1 : 0);
  return isCompatible;
}

}  // namespace cilbridge::vm
