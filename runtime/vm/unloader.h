#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "gc/hidden_references.h"
#include "runtime/vm/metadata_state.h"

namespace cilbridge::vm {

struct RuntimeState;

// Tells the collector what keeps a runtime's collectible contexts alive, and frees those that it then finds dead.
// Threads call it in managed mode, so with the world stopped it needs no lock.
class Unloader final : public gc::HiddenReferences {
 public:
  using Bucket = std::atomic<const DispatchTable::Entry*>;

  explicit Unloader(RuntimeState& shared) : shared_(shared) {}

  void add(types::LoadContext& context, gc::Object* anchor);
  // Room for an entry in a bucket of a type of `host`. It is unlinked if `guest`, which owns its key, goes first.
  DispatchTable::Entry& makeGuestEntry(Bucket& bucket, types::LoadContext& host, types::LoadContext& guest);

  // With the world stopped.
  bool hasContexts() const { return !byAnchor_.empty(); }
  void listRoots(std::vector<gc::Object*>& roots) override;
  void listTargets(gc::Object* holder, std::vector<gc::Object*>& targets) override;
  void afterCollection(std::span<Thread* const> threads);

 private:
  struct Collectible {
    types::LoadContext* context = nullptr;
    gc::Handle watch = nullptr;  // weak, to the anchor
    ContextState state;
  };

  struct GuestEntry {
    DispatchTable::Entry entry;
    Bucket* bucket;
    gc::Object* hostAnchor;  // null if it is permanent
    gc::Object* guestAnchor;
  };

  bool isDead(gc::Object* anchor) const;
  void forgetGuestEntries();
  void forgetThreadStatics(Thread& thread);
  void giveBack(const Holdings& holdings);

  RuntimeState& shared_;
  std::mutex mutex_;
  std::unordered_map<gc::Object*, Collectible> byAnchor_;
  std::list<GuestEntry> guestEntries_;
  bool wasAsked_ = false;  // by the collection in progress, which is therefore a full one
};

}  // namespace cilbridge::vm
