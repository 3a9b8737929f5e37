#pragma once

#include <vector>

#include "gc/finalization.h"
#include "gc/handles.h"
#include "gc/root_set.h"
#include "gc/tracer.h"

namespace cilbridge::gc {

// The order in which a collection of either kind treats roots, handles and finalization.
class Collection {
 public:
  Collection(Tracer& tracer, const Blocks& blocks, HandleTable& handles, Finalization& finalization, bool isFull)
      : tracer_(tracer), blocks_(blocks), handles_(handles), finalization_(finalization), isFull_(isFull) {}

  // Returns how many pins there were.
  size_t run(const RootSet& roots);

 private:
  using Entry = HandleTable::Entry;

  void selectHandles();
  size_t pinAll(const RootSet& roots);
  void traceStrong(const RootSet& roots);
  void traceDependents();
  void traceDependentChains();
  void clearDead(HandleKind kind);
  void relocate(const RootSet& roots);
  void ageHandles();

  std::vector<Entry*>& entriesOf(HandleKind kind) { return selected_[static_cast<size_t>(kind)]; }

  Tracer& tracer_;
  const Blocks& blocks_;
  HandleTable& handles_;
  Finalization& finalization_;
  bool isFull_;
  std::array<std::vector<Entry*>, static_cast<size_t>(HandleKind::Dependent) + 1> selected_;
  std::vector<Entry*> waiting_;  // dependent handles whose target is not known to be live
};

}  // namespace cilbridge::gc
