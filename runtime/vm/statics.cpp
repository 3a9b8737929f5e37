#include "runtime/vm/statics.h"

#include <algorithm>
#include <cstring>

#include "metadata/error.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

size_t staticAlignmentOf(types::Type& type) { return std::max<size_t>(type.alignment(), alignof(uint64_t)); }

// A place in a pinned object.
struct HeapStorage {
  gc::Object* holder;
  void* address;
};

HeapStorage allocateBytes(Thread& thread, size_t size, size_t alignment) {
  types::Type& bytes = thread.types().core(types::CoreType::Byte).vectorType();
  gc::Object* holder = allocateVector(thread, bytes, static_cast<int64_t>(size + alignment), gc::Placement::Pinned);
  auto* start = static_cast<std::byte*>(static_cast<void*>(ArrayView(holder).data()));
  return {holder, start + (-uintptr_t(start) & (alignment - 1))};
}

HeapStorage allocateVariable(Thread& thread, types::Type& type) {
  if (type.pointerSlots().empty()) return allocateBytes(thread, type.size(), staticAlignmentOf(type));
  if (type.isValueType()) {
    gc::Object* box = allocateObject(thread, type, gc::Placement::Pinned);
    return {box, dataOf(box)};
  }
  types::Type& objects = thread.types().core(types::CoreType::Object).vectorType();
  gc::Object* holder = allocateVector(thread, objects, 1, gc::Placement::Pinned);
  return {holder, ArrayView(holder).data()};
}

// A collectible type's data is in the heap, where a byref to it keeps it in place after the type is gone.
void* untracedStorageFor(Thread& thread, types::Field& field, size_t size) {
  types::LoadContext& context = field.owner().loadContext();
  if (!context.isCollectible()) return allocateIn(thread, context, size, staticAlignmentOf(field.type()));
  const HeapStorage storage = allocateBytes(thread, size, staticAlignmentOf(field.type()));
  keepAlive(thread, context, storage.holder);
  return storage.address;
}

// The image is mapped read-only, so data that may be written is copied.
void* initialDataFor(Thread& thread, types::Field& field) {
  const std::span<const uint8_t> data = field.initialData();
  if (!field.type().pointerSlots().empty()) {
    fail(ErrorKind::TypeLoad, "{} has initial data, but its type holds references.", field.displayName());
  }
  const types::Assembly& assembly = field.owner().module()->assembly();
  if (field.isInitOnly() && assembly.isFramework() && !assembly.loadContext().isCollectible()) {
    return const_cast<uint8_t*>(data.data());
  }
  void* copy = untracedStorageFor(thread, field, data.size());
  std::copy(data.begin(), data.end(), static_cast<uint8_t*>(copy));
  return copy;
}

// In a pinned object, the card table finds the stores, so minor collections need not scan every static.
void* tracedStorageFor(Thread& thread, types::Field& field) {
  gc::Object* initial = &field == &thread.shared().core.stringEmpty ? internString(thread, u"") : nullptr;
  const HeapStorage storage = allocateVariable(thread, field.type());
  keepAlive(thread, field.owner().loadContext(), storage.holder);
  if (initial != nullptr) storeReference(thread, storage.address, initial);
  ContextState& context = stateOf(thread, field.owner().loadContext());
  const std::lock_guard lock(context.mutex);
  context.staticHolders.emplace_back(storage.holder, &field);
  return storage.address;
}

void checkHasStorage(types::Field& field) {
  if (!field.isStatic() || field.isLiteral()) {
    fail(ErrorKind::MissingField, "Field not found: {} has no static storage.", field.displayName());
  }
  if (field.type().isByRefLike() || field.type().kind() == types::TypeKind::ByRef) {
    fail(ErrorKind::TypeLoad, "The static field {} has a type that may live only on the stack.", field.displayName());
  }
}

void* storageFor(Thread& thread, types::Field& field) {
  checkHasStorage(field);
  if (field.hasInitialData()) return initialDataFor(thread, field);
  types::Type& type = field.type();
  if (!type.pointerSlots().empty()) return tracedStorageFor(thread, field);
  return untracedStorageFor(thread, field, type.size());
}

void* collectibleThreadStaticFor(Thread& thread, types::Field& field, uint32_t index) {
  const HeapStorage storage = allocateVariable(thread, field.type());
  gc::Object* anchor = anchorOf(field.owner().loadContext());
  const gc::Handle handle = thread.shared().heap.handles().allocateDependent(anchor, storage.holder);
  thread.state().collectibleStatics.push_back({index, handle});
  return storage.address;
}

}  // namespace

void* staticAddressOf(Thread& thread, types::Field& field) {
  std::atomic<void*>& address = stateOf(thread, field).address;
  if (void* known = address.load(std::memory_order_acquire)) return known;
  return publishOnce(address, storageFor(thread, field));
}

uint32_t threadStaticIndex(Thread& thread, types::Field& field) {
  std::atomic<uint32_t>& slot = stateOf(thread, field).threadStaticIndex;
  if (const uint32_t known = slot.load()) return known;
  checkHasStorage(field);
  RuntimeState& shared = thread.shared();
  const std::lock_guard lock(shared.threadStaticsMutex);
  if (const uint32_t raced = slot.load()) return raced;
  const auto index = static_cast<uint32_t>(shared.freeThreadStaticIndices.take(1).value_or(0));
  if (index == 0) {
    fail(ErrorKind::NotSupported, "{} is past the limit of {} thread-static fields.", field.displayName(),
         kMaxThreadStatics - 1);
  }
  addHolding(thread, field.owner().loadContext(),
             [&](Holdings& holdings) { holdings.threadStaticIndices.push_back(index); });
  return slot = index;
}

void* threadStaticAddressOf(Thread& thread, types::Field& field) {
  const uint32_t index = threadStaticIndex(thread, field);
  void*& entry = thread.context().threadStatics[index];
  if (entry != nullptr) return entry;
  if (field.owner().loadContext().isCollectible()) return entry = collectibleThreadStaticFor(thread, field, index);
  types::Type& type = field.type();
  ThreadState& state = thread.state();
  void* address = state.threadStaticMemory.allocate(type.size(), staticAlignmentOf(type));
  if (!type.pointerSlots().empty()) state.threadStaticRoots.push_back({address, type.pointerSlots(), &field});
  return entry = address;
}

}  // namespace cilbridge::vm
