#include "gc/handles.h"

#include <stdexcept>

namespace cilbridge::gc {

Handle HandleTable::allocate(HandleKind kind, Object* target) { return add(kind, target, nullptr); }

Handle HandleTable::allocateDependent(Object* target, Object* dependent) {
  return add(HandleKind::Dependent, target, dependent);
}

Handle HandleTable::allocateCounted(Object* target, const uint32_t* count) {
  Handle handle = add(HandleKind::WeakTrackResurrection, target, nullptr);
  const std::lock_guard lock(mutex_);
  counts_.emplace(&entryOf(handle), count);
  return handle;
}

Handle HandleTable::add(HandleKind kind, Object* target, Object* dependent) {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) free_.push_back(&entries_.emplace_back());
  Entry& entry = *free_.back();
  markRecent(entry);
  free_.pop_back();
  entry.target = target;
  entry.dependent = dependent;
  entry.kind = kind;
  entry.inUse = true;
  return &entry.target;
}

void HandleTable::free(Handle handle) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entryOf(handle);
  if (!entry.inUse) throw std::invalid_argument("the GC handle was already freed");
  free_.push_back(&entry);
  if (!counts_.empty()) counts_.erase(&entry);
  entry.inUse = false;
  Slot(&entry.target).store(nullptr);
  Slot(&entry.dependent).store(nullptr);
}

void HandleTable::set(Handle handle, Object* target) {
  const std::lock_guard lock(mutex_);
  markRecent(entryOf(handle));
  __atomic_store_n(handle, target, __ATOMIC_RELEASE);
}

Object* HandleTable::compareExchange(Handle handle, Object* target, Object* expected) {
  const std::lock_guard lock(mutex_);
  markRecent(entryOf(handle));
  __atomic_compare_exchange_n(handle, &expected, target, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

void HandleTable::setDependent(Handle handle, Object* dependent) {
  const std::lock_guard lock(mutex_);
  markRecent(entryOf(handle));
  __atomic_store_n(&entryOf(handle).dependent, dependent, __ATOMIC_RELEASE);
}

size_t HandleTable::count() const {
  const std::lock_guard lock(mutex_);
  return entries_.size() - free_.size();
}

std::vector<Handle> HandleTable::all() {
  const std::lock_guard lock(mutex_);
  std::vector<Handle> handles;
  for (Entry& entry : entries_) {
    if (entry.inUse) handles.push_back(&entry.target);
  }
  return handles;
}

void HandleTable::markRecent(Entry& entry) {
  if (entry.isRecent) return;
  recent_.push_back(&entry);
  entry.isRecent = true;
}

}  // namespace cilbridge::gc
