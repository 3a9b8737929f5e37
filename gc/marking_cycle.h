#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "gc/handles.h"
#include "gc/marker.h"
#include "gc/root_set.h"

namespace cilbridge::gc {

// Runs a Marker on a thread of its own, between minor collections. The first pass marks nearly everything. Each later
// one catches up with what the program did during the one before, so that little is left for the pause at the end.
//
// The caller holds the heap's lock. All but the questions need the world stopped.
class MarkingCycle {
 public:
  explicit MarkingCycle(Spaces& spaces) : spaces_(spaces) {}

  [[nodiscard]] bool isActive() const { return marker_.has_value(); }
  // Whether a pass is complete, so that the cycle needs a minor collection to go on.
  [[nodiscard]] bool isWaiting() const { return isWaiting_; }
  [[nodiscard]] bool hasCaughtUp() const;

  // A minor collection lies between these two. `resume` starts a cycle if there is none. If the thread has marked less
  // than the quota, the caller makes up for it, so that a program which outruns the thread gets no one long pause.
  void suspend();
  void resume(const RootSet& roots, HandleTable& handles, HiddenReferences* hidden, size_t quotaBytes);

  // Of a suspended cycle.
  Marker& marker() { return *marker_; }  // NOLINT(bugprone-unchecked-optional-access)
  void end();

 private:
  void startPass(const RootSet& roots, HandleTable& handles, HiddenReferences* hidden);
  void step();

  Spaces& spaces_;
  std::optional<Marker> marker_;
  unsigned passes_ = 0;
  std::atomic<bool> isWaiting_ = false;
  std::jthread thread_;  // last, so that it stops first
};

}  // namespace cilbridge::gc
