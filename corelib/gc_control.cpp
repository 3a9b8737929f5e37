// The parts of GC and GCSettings that steer the collector: modes, regions and notifications.

#include <atomic>

#include "corelib/subjects.h"
#include "runtime/vm/collection_control.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

using vm::FullGcNotifications;
using vm::NoGcRegion;

enum class LatencyMode : int32_t { Batch, Interactive, LowLatency, SustainedLowLatency, NoGcRegion };

// The collector has one mode, so this is only remembered.
struct ChosenLatency {
  std::atomic<LatencyMode> mode = LatencyMode::Interactive;
};

// CoreLib's NoGCRegionCallbackFinalizerWorkItem. The callback frees it.
struct RegionWorkItem {
  RegionWorkItem* next;
  void (*callback)(RegionWorkItem*);
  bool isScheduled;
  bool isAbandoned;
};

NoGcRegion& regionOf(vm::Thread& thread) { return thread.runtime().extension<NoGcRegion>(); }
FullGcNotifications& notificationsOf(vm::Thread& thread) { return thread.runtime().extension<FullGcNotifications>(); }

LatencyMode latencyMode(vm::Thread& thread) {
  if (regionOf(thread).isInProgress()) return LatencyMode::NoGcRegion;
  return thread.runtime().extension<ChosenLatency>().mode;
}

// Nonzero if a region forbids it.
int32_t setLatencyMode(vm::Thread& thread, LatencyMode mode) {
  if (regionOf(thread).isInProgress()) return 1;
  thread.runtime().extension<ChosenLatency>().mode = mode;
  return 0;
}

NoGcRegion::StartResult startRegion(vm::Thread& thread, uint64_t bytes) {
  return regionOf(thread).start(thread, bytes);
}

// Nonzero if none was in progress.
int32_t endRegion(vm::Thread& thread) { return regionOf(thread).end(thread) ? 0 : 1; }

NoGcRegion::CallbackResult registerRegionCallback(vm::Thread& thread, RegionWorkItem* item, uint64_t bytes) {
  return regionOf(thread).callAfter(bytes, [item](vm::Thread& runner, bool isReached) {
    item->isAbandoned = !isReached;
    const vm::NativeScope native(runner);
    item->callback(item);
  });
}

bool subscribeToFullCollections(vm::Thread& thread) {
  notificationsOf(thread).subscribe();
  return true;
}

bool cancelSubscription(vm::Thread& thread) {
  notificationsOf(thread).cancel();
  return true;
}

template <FullGcNotifications::Event event>
FullGcNotifications::Status waitForNotification(vm::Thread& thread, int32_t timeout) {
  return notificationsOf(thread).wait(thread, event, vm::deadlineAfter(timeout));
}

// The collector leaves all that lies outside its heap alone, so a segment needs no record.
const void* registerFrozenSegment(vm::Thread& /*thread*/, const void* address) { return address; }
void unregisterFrozenSegment(vm::Thread& /*thread*/) {}

}  // namespace

void addGcControl(EntryPoints& entries) {
  using Event = FullGcNotifications::Event;
  entries.fcall("System.Runtime.GCSettings::GetGCLatencyMode", vm::guarded<&latencyMode>);
  entries.fcall("System.Runtime.GCSettings::SetGCLatencyMode", vm::guarded<&setLatencyMode>);
  entries.qcall("GCInterface_StartNoGCRegion", vm::guarded<&startRegion>);
  entries.qcall("GCInterface_EndNoGCRegion", vm::guarded<&endRegion>);
  entries.qcall("GCInterface_EnableNoGCRegionCallback", vm::guarded<&registerRegionCallback>);

  entries.fcall("System.GC::_RegisterForFullGCNotification", vm::guarded<&subscribeToFullCollections>);
  entries.fcall("System.GC::_CancelFullGCNotification", vm::guarded<&cancelSubscription>);
  entries.qcall("GCInterface_WaitForFullGCApproach", vm::guarded<&waitForNotification<Event::Approach>>);
  entries.qcall("GCInterface_WaitForFullGCComplete", vm::guarded<&waitForNotification<Event::Completion>>);

  entries.qcall("GCInterface_RegisterFrozenSegment", vm::guarded<&registerFrozenSegment>);
  entries.qcall("GCInterface_UnregisterFrozenSegment", vm::guarded<&unregisterFrozenSegment>);
}

}  // namespace cilbridge::corelib
