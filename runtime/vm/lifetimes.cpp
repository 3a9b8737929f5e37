#include "runtime/vm/lifetimes.h"

#include "runtime/vm/collection.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

constexpr size_t kEmptyContextBytes = size_t{12} << 10;  // mostly the first chunks of its two arenas

}  // namespace

types::LoadContext& makeCollectibleContext(Thread& thread, std::string name) {
  RuntimeState& shared = thread.shared();
  if (const auto request = shared.heap.addMemoryPressure(0)) collect(thread, *request);
  gc::Object* anchor = allocateObject(thread, shared.core.anchor, gc::Placement::Pinned);
  types::LoadContext& context = shared.types.makeContext(std::move(name), types::Lifetime::Collectible);
  shared.unloader.add(context, anchor);
  addWeight(thread, context, kEmptyContextBytes);
  return context;
}

gc::Object* anchorOf(const types::LoadContext& context) {
  return context.isCollectible() ? static_cast<const ContextState*>(context.vmState.load())->anchor : nullptr;
}

void addWeight(Thread& thread, types::LoadContext& context, size_t bytes) {
  if (!context.isCollectible()) return;
  thread.shared().heap.addMemoryPressure(bytes);
  addHolding(thread, context, [&](Holdings& holdings) { holdings.memoryPressure += bytes; });
}

gc::Handle freeWith(Thread& thread, types::LoadContext& context, gc::Handle handle) {
  addHolding(thread, context, [&](Holdings& holdings) { holdings.handles.push_back(handle); });
  return handle;
}

void keepAlive(Thread& thread, types::LoadContext& context, gc::Object* object) {
  gc::HandleTable& handles = thread.shared().heap.handles();
  if (context.isCollectible()) {
    freeWith(thread, context, handles.allocateDependent(anchorOf(context), object));
  } else {
    handles.allocate(gc::HandleKind::Strong, object);
  }
}

gc::Handle makeHandleIn(Thread& thread, types::LoadContext& context, gc::HandleKind kind, gc::Object* target) {
  if (kind == gc::HandleKind::Strong && context.isCollectible()) {
    keepAlive(thread, context, target);
    kind = gc::HandleKind::WeakTrackResurrection;
  }
  return freeWith(thread, context, thread.shared().heap.handles().allocate(kind, target));
}

}  // namespace cilbridge::vm
