#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "gc/object.h"

namespace cilbridge::gc {

enum class HandleKind : uint8_t { Weak = 0, WeakTrackResurrection = 1, Strong = 2, Pinned = 3, Dependent = 4 };

// The address of a slot that holds the target. Read it with a plain load; write it only through the table.
using Handle = Object**;

// Thread-safe. No operation starts a collection; `free` may be called while another thread collects.
class HandleTable {
 public:
  Handle allocate(HandleKind kind, Object* target);
  // Keeps `dependent` alive for as long as `target` is alive by other means. Both are cleared when it dies.
  Handle allocateDependent(Object* target, Object* dependent);
  // Strong while `*count` is not zero, and otherwise weak and tracking resurrection. The count outlives the handle.
  Handle allocateCounted(Object* target, const uint32_t* count);
  // Freeing a handle twice throws std::invalid_argument, unless it was handed out again in between.
  void free(Handle handle);

  void set(Handle handle, Object* target);
  // Returns the previous target.
  Object* compareExchange(Handle handle, Object* target, Object* expected);
  void setDependent(Handle handle, Object* dependent);

  static Object* get(Handle handle) { return __atomic_load_n(handle, __ATOMIC_ACQUIRE); }
  static Object* dependent(Handle handle) { return get(&entryOf(handle).dependent); }
  static HandleKind kind(Handle handle) { return entryOf(handle).kind; }

  [[nodiscard]] size_t count() const;
  [[nodiscard]] std::vector<Handle> all();  // those in use

 private:
  friend class Collection;
  friend class Verifier;

  struct Entry {
    Object* target = nullptr;
    Object* dependent = nullptr;
    HandleKind kind = HandleKind::Weak;
    bool inUse = false;
    bool isRecent = false;
  };

  static Entry& entryOf(Handle handle) { return *reinterpret_cast<Entry*>(handle); }
  Handle add(HandleKind kind, Object* target, Object* dependent);
  void markRecent(Entry& entry);

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::vector<Entry*> free_;
  std::unordered_map<const Entry*, const uint32_t*> counts_;
  std::vector<Entry*> recent_;  // those that may refer to young objects: all that a minor collection looks at
};

}  // namespace cilbridge::gc
