#include "gc/collection.h"

#include <unordered_map>

namespace cilbridge::gc {

size_t Collection::run(const RootSet& roots) {
  const std::scoped_lock lock(handles_.mutex_, finalization_.mutex());
  selectHandles();
  const size_t pins = pinAll(roots);
  traceStrong(roots);
  traceDependents();
  clearDead(HandleKind::Weak);

  finalization_.queueDead(tracer_, isFull_);
  tracer_.trace();
  traceDependents();
  clearDead(HandleKind::WeakTrackResurrection);
  clearDead(HandleKind::Dependent);

  tracer_.plan();
  relocate(roots);
  tracer_.finish();
  ageHandles();
  finalization_.ageEntries();
  return pins;
}

void Collection::selectHandles() {
  const auto select = [this](Entry& entry) {
    if (entry.target != nullptr) {
      entriesOf(entry.kind).push_back(&entry);
    } else {
      entry.dependent = nullptr;
    }
  };
  if (isFull_) {
    for (Entry& entry : handles_.entries_) select(entry);
  } else {
    for (Entry* entry : handles_.recent_) select(*entry);
  }
  waiting_ = entriesOf(HandleKind::Dependent);
}

size_t Collection::pinAll(const RootSet& roots) {
  size_t count = entriesOf(HandleKind::Pinned).size();
  for (const Entry* entry : entriesOf(HandleKind::Pinned)) tracer_.pin(entry->target);
  for (const Root& root : roots.all()) {
    if (!root.isPinned || !blocks_.cards().covers(root.object)) continue;
    tracer_.pin(root.object);
    ++count;
  }
  return count;
}

void Collection::traceStrong(const RootSet& roots) {
  for (const Root& root : roots.all()) tracer_.keepAlive(root.object);
  for (const Entry* entry : entriesOf(HandleKind::Strong)) tracer_.keepAlive(entry->target);
  for (const Entry* entry : entriesOf(HandleKind::WeakTrackResurrection)) {
    const auto counted = handles_.counts_.find(entry);
    if (counted != handles_.counts_.end() && __atomic_load_n(counted->second, __ATOMIC_RELAXED) != 0) {
      tracer_.keepAlive(entry->target);
    }
  }
  finalization_.keepQueueAlive(tracer_);
  tracer_.trace();
}

void Collection::traceDependents() {
  constexpr int kPlainPasses = 3;
  for (int pass = 0; pass < kPlainPasses; ++pass) {
    const size_t woken = std::erase_if(waiting_, [this](const Entry* entry) {
      if (!tracer_.isLive(entry->target)) return false;
      tracer_.keepAlive(entry->dependent);
      return true;
    });
    if (woken == 0) return;
    tracer_.trace();
  }
  traceDependentChains();
}

// More passes would be quadratic in the length of a chain. This looks up each object that becomes live instead.
void Collection::traceDependentChains() {
  std::unordered_multimap<Object*, Object*> dependents;
  std::vector<Object*> newlyLive;
  for (const Entry* entry : waiting_) {
    const bool isFirst = !dependents.contains(entry->target);
    dependents.emplace(entry->target, entry->dependent);
    if (isFirst && tracer_.isLive(entry->target)) newlyLive.push_back(entry->target);
  }
  tracer_.setLog(&newlyLive);
  while (!newlyLive.empty()) {
    const auto [first, last] = dependents.equal_range(newlyLive.back());
    newlyLive.pop_back();
    for (auto pair = first; pair != last; ++pair) tracer_.keepAlive(pair->second);
    tracer_.trace();
  }
  tracer_.setLog(nullptr);
  std::erase_if(waiting_, [this](const Entry* entry) { return tracer_.isLive(entry->target); });
}

void Collection::clearDead(HandleKind kind) {
  for (Entry* entry : entriesOf(kind)) {
    if (!tracer_.isLive(entry->target)) entry->target = entry->dependent = nullptr;
  }
}

void Collection::relocate(const RootSet& roots) {
  for (const Root& root : roots.all()) {
    Object* moved = tracer_.newAddress(root.object);
    if (moved != root.object) InteriorSlot(root.slot).store(moved->address() + (root.value - root.object->address()));
  }
  for (const auto& entries : selected_) {
    for (Entry* entry : entries) {
      entry->target = tracer_.newAddress(entry->target);
      entry->dependent = tracer_.newAddress(entry->dependent);
    }
  }
  finalization_.relocate(tracer_);
}

void Collection::ageHandles() {
  std::erase_if(handles_.recent_, [this](Entry* entry) {
    entry->isRecent = isYoung(blocks_.spaceOf(entry->target)) || isYoung(blocks_.spaceOf(entry->dependent));
    return !entry->isRecent;
  });
}

}  // namespace cilbridge::gc
