#include "runtime/vm/statics.h"

#include <algorithm>
#include <cstring>

#include "metadata/error.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

size_t staticAlignmentOf(types::Type& type) { return std::max<size_t>(type.alignment(), alignof(uint64_t)); }

// The image is mapped read-only, so data that may be written is copied.
void* initialDataFor(Thread& thread, types::Field& field) {
  const std::span<const uint8_t> data = field.initialData();
  if (!field.type().pointerSlots().empty()) {
    fail(ErrorKind::TypeLoad, "{} has initial data, but its type holds references.", field.displayName());
  }
  if (field.isInitOnly() && field.owner().module()->assembly().isFramework()) return const_cast<uint8_t*>(data.data());
  void* copy = allocateIn(thread, field.owner().loadContext(), data.size(), staticAlignmentOf(field.type()));
  std::copy(data.begin(), data.end(), static_cast<uint8_t*>(copy));
  return copy;
}

// In a pinned object, the card table finds the stores, so minor collections need not scan every static.
void* tracedStorageFor(Thread& thread, types::Field& field) {
  types::Type& type = field.type();
  types::LoadContext& context = field.owner().loadContext();
  if (type.isValueType()) {
    gc::Object* box = allocateObject(thread, type, gc::Placement::Pinned);
    keepAlive(thread, context, box);
    return dataOf(box);
  }
  gc::Object* initial = &field == &thread.shared().core.stringEmpty ? internString(thread, u"") : nullptr;
  types::Type& holderType = thread.types().core(types::CoreType::Object).vectorType();
  gc::Object* holder = allocateVector(thread, holderType, 1, gc::Placement::Pinned);
  keepAlive(thread, context, holder);
  ArrayView(holder).set(thread, 0, initial);
  return ArrayView(holder).data();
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
  return allocateIn(thread, field.owner().loadContext(), type.size(), staticAlignmentOf(type));
}

}  // namespace

void* staticAddressOf(Thread& thread, types::Field& field) {
  std::atomic<void*>& address = stateOf(thread, field).address;
  if (void* known = address.load(std::memory_order_acquire)) return known;
  return publishOnce(address, storageFor(thread, field));
}

uint32_t threadStaticIndex(Thread& thread, types::Field& field) {
  std::atomic<uint32_t>& slot = stateOf(thread, field).threadStaticIndex;
  uint32_t index = slot.load();
  if (index != 0) return index;
  checkHasStorage(field);
  const uint32_t fresh = ++thread.shared().lastThreadStaticIndex;
  if (fresh >= kMaxThreadStatics) {
    fail(ErrorKind::NotSupported, "{} is past the limit of {} thread-static fields.", field.displayName(),
         kMaxThreadStatics - 1);
  }
  return slot.compare_exchange_strong(index, fresh) ? fresh : index;
}

void* threadStaticAddressOf(Thread& thread, types::Field& field) {
  void*& entry = thread.context().threadStatics[threadStaticIndex(thread, field)];
  if (entry != nullptr) return entry;
  types::Type& type = field.type();
  ThreadState& state = thread.state();
  void* address = state.threadStaticMemory.allocate(type.size(), staticAlignmentOf(type));
  if (!type.pointerSlots().empty()) state.threadStaticRoots.push_back({address, type.pointerSlots()});
  return entry = address;
}

}  // namespace cilbridge::vm
