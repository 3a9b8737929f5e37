#include "runtime/vm/unloader.h"

#include "runtime/vm/calls.h"
#include "runtime/vm/exception_trace.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

static_assert(gc::HiddenReferences::kShapeFlag == types::method_table_flags::kHasHiddenReferences);

void listAnchor(const types::LoadContext& context, std::vector<gc::Object*>& anchors) {
  if (context.isCollectible()) anchors.push_back(anchorOf(context));
}

void unlinkEntry(Unloader::Bucket& bucket, const DispatchTable::Entry& entry) {
  static constexpr DispatchTable::Entry kNoEntry{};
  const DispatchTable::Entry* before = bucket.load();
  if (before == &entry) {
    bucket.store(entry.next != nullptr ? entry.next : &kNoEntry);
    return;
  }
  while (before->next != &entry) before = before->next;
  const_cast<DispatchTable::Entry*>(before)->next = entry.next;
}

}  // namespace

void Unloader::add(types::LoadContext& context, gc::Object* anchor) {
  const gc::Handle watch = shared_.heap.handles().allocate(gc::HandleKind::WeakTrackResurrection, anchor);
  const std::lock_guard lock(mutex_);
  Collectible& added = byAnchor_[anchor];
  added.context = &context;
  added.watch = watch;
  added.state.anchor = anchor;
  added.state.holdings.handles.push_back(watch);
  context.vmState.store(&added.state);
}

DispatchTable::Entry& Unloader::makeGuestEntry(Bucket& bucket, types::LoadContext& host, types::LoadContext& guest) {
  const std::lock_guard lock(mutex_);
  return guestEntries_.emplace_front(GuestEntry{{}, &bucket, anchorOf(host), anchorOf(guest)}).entry;
}

void Unloader::listRoots(std::vector<gc::Object*>& roots) {
  wasAsked_ = true;
  for (const auto& [anchor, collectible] : byAnchor_) {
    if (collectible.context->isNeededForever()) roots.push_back(anchor);
  }
}

void Unloader::listTargets(gc::Object* holder, std::vector<gc::Object*>& targets) {
  const CoreMembers& core = shared_.core;
  types::Type& type = typeOf(holder);
  listAnchor(type.loadContext(), targets);
  if (&type == &core.anchor) {
    const auto found = byAnchor_.find(holder);
    if (found == byAnchor_.end()) return;  // made by reflection
    for (const types::LoadContext* needed : found->second.context->dependencies()) listAnchor(*needed, targets);
  } else if (&type == &core.traceVector) {
    for (const uintptr_t address : returnAddressesIn(holder)) {
      const CompiledMethod* code = shared_.code.find(detail::fromWord<const void*>(address - 1));
      if (code != nullptr) listAnchor(code->method->loadContext(), targets);
    }
  } else if (type.parent == &core.multicastDelegate) {
    for (const uint32_t offset : core.delegateCodeOffsets) {
      const void* entry = *reinterpret_cast<const void* const*>(holder->address() + offset);
      if (const types::Method* method = shared_.code.methodOfEntry(entry)) listAnchor(method->loadContext(), targets);
    }
  }
}

void Unloader::afterCollection(std::span<Thread* const> threads) {
  if (!std::exchange(wasAsked_, false)) return;
  shared_.internedStrings.forgetDead();
  forgetGuestEntries();
  for (Thread* thread : threads) forgetThreadStatics(*thread);

  std::vector<types::LoadContext*> dead;
  for (auto next = byAnchor_.begin(); next != byAnchor_.end();) {
    Collectible& collectible = next->second;
    if (gc::HandleTable::get(collectible.watch) != nullptr) {
      ++next;
      continue;
    }
    dead.push_back(collectible.context);
    giveBack(collectible.state.holdings);
    next = byAnchor_.erase(next);
  }
  if (!dead.empty()) shared_.types.destroyContexts(std::move(dead));
}

bool Unloader::isDead(gc::Object* anchor) const {
  return anchor != nullptr && gc::HandleTable::get(byAnchor_.at(anchor).watch) == nullptr;
}

// Newest first, as in the buckets, so that an entry is seldom far from the head of its own.
void Unloader::forgetGuestEntries() {
  guestEntries_.remove_if([this](const GuestEntry& guest) {
    if (isDead(guest.hostAnchor)) return true;
    if (!isDead(guest.guestAnchor)) return false;
    unlinkEntry(*guest.bucket, guest.entry);
    return true;
  });
}

void Unloader::forgetThreadStatics(Thread& thread) {
  std::erase_if(thread.state().collectibleStatics, [&](const CollectibleThreadStatic& value) {
    if (gc::HandleTable::get(value.storage) != nullptr) return false;
    thread.context().threadStatics[value.index] = nullptr;
    shared_.heap.handles().free(value.storage);
    return true;
  });
}

void Unloader::giveBack(const Holdings& holdings) {
  for (const gc::Handle handle : holdings.handles) shared_.heap.handles().free(handle);
  for (const std::byte* entry : holdings.entries) shared_.code.freeEntry(entry);
  for (const std::span<const std::byte> code : holdings.code) shared_.code.free(code);
  for (const uint32_t index : holdings.threadStaticIndices) shared_.freeThreadStaticIndices.give(index, 1);
  shared_.heap.removeMemoryPressure(holdings.memoryPressure);
}

}  // namespace cilbridge::vm
