#include "gc/marking_cycle.h"

#include "gc/helper_thread.h"

namespace cilbridge::gc {
namespace {

constexpr unsigned kPasses = 3;

}  // namespace

bool MarkingCycle::hasCaughtUp() const { return isWaiting_ && passes_ == kPasses; }

void MarkingCycle::suspend() {
  thread_ = {};
  if (isActive()) marker().noteDirtyCards();
}

void MarkingCycle::resume(const RootSet& roots, HandleTable& handles, HiddenReferences* hidden, size_t quotaBytes) {
  const bool isNew = !isActive();
  if (isNew) marker_.emplace(spaces_);
  if (isNew || isWaiting_) startPass(roots, handles, hidden);
  while (!isWaiting_ && marker().scannedBytes() < quotaBytes) step();
  if (isWaiting_) return;
  thread_ = startHelperThread([this](const std::stop_token& stop) {
    while (!isWaiting_ && !stop.stop_requested()) step();
  });
  if (!thread_.joinable()) isWaiting_ = true;  // the pause at the end does the work
}

void MarkingCycle::end() {
  thread_ = {};
  marker_.reset();
  passes_ = 0;
  isWaiting_ = false;
}

// This only gives the thread a head start: the pause at the end looks at all roots again.
void MarkingCycle::startPass(const RootSet& roots, HandleTable& handles, HiddenReferences* hidden) {
  ++passes_;
  isWaiting_ = false;
  Marker& tracer = marker();
  tracer.startPass();
  for (const Root& root : roots.all()) tracer.keepAlive(root.object);
  if (hidden != nullptr) tracer.askAgain(*hidden);
  for (Handle handle : handles.all()) {
    Object* target = HandleTable::get(handle);
    const HandleKind kind = HandleTable::kind(handle);
    if (kind == HandleKind::Strong || kind == HandleKind::Pinned) tracer.keepAlive(target);
    if (kind == HandleKind::Dependent && target != nullptr && tracer.isLive(target)) {
      tracer.keepAlive(HandleTable::dependent(handle));
    }
  }
}

void MarkingCycle::step() {
  if (!marker().step()) isWaiting_ = true;
}

}  // namespace cilbridge::gc
