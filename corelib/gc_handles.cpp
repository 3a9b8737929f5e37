// GCHandle, DependentHandle and GCFrameRegistration. The fast paths never decline, so CoreLib's slow ones go unused.

#include "corelib/subjects.h"
#include "gc/heap.h"
#include "metadata/error.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

gc::HandleTable& gcHandlesOf(vm::Thread& thread) { return thread.runtime().heap().handles(); }

gc::Handle allocateGcHandle(vm::Thread& thread, gc::Object* target, uint32_t kind) {
  if (kind > static_cast<uint32_t>(gc::HandleKind::Pinned)) {
    fail(ErrorKind::PlatformNotSupported, "GC handles of kind {} are not supported", kind);
  }
  return gcHandlesOf(thread).allocate(static_cast<gc::HandleKind>(kind), target);
}

bool freeGcHandle(vm::Thread& thread, gc::Handle handle) {
  gcHandlesOf(thread).free(handle);
  return true;
}

void setGcHandle(vm::Thread& thread, gc::Handle handle, gc::Object* target) { gcHandlesOf(thread).set(handle, target); }

gc::Object* compareExchangeGcHandle(vm::Thread& thread, gc::Handle handle, gc::Object* target, gc::Object* expected) {
  return gcHandlesOf(thread).compareExchange(handle, target, expected);
}

gc::Handle allocateDependentHandle(vm::Thread& thread, gc::Object* target, gc::Object* dependent) {
  return gcHandlesOf(thread).allocateDependent(target, dependent);
}

gc::Object* getTargetAndDependent(vm::Thread& thread, gc::Handle handle, gc::Object** dependent) {
  gc::Object* target = gc::HandleTable::get(handle);
  gc::Object* value = target != nullptr ? gc::HandleTable::dependent(handle) : nullptr;
  thread.runtime().heap().cardTable().store(gc::Slot(dependent), value);
  return target;
}

gc::Object* getDependent(vm::Thread& /*thread*/, gc::Handle handle) {
  return gc::HandleTable::get(handle) != nullptr ? gc::HandleTable::dependent(handle) : nullptr;
}

void setDependent(vm::Thread& thread, gc::Handle handle, gc::Object* dependent) {
  gcHandlesOf(thread).setDependent(handle, dependent);
}

void clearTarget(vm::Thread& thread, gc::Handle handle) { gcHandlesOf(thread).set(handle, nullptr); }

void beginReporting(vm::Thread& thread, vm::GcFrameRegistration* frame) { vm::registerGcFrame(thread, *frame); }
void endReporting(vm::Thread& thread, vm::GcFrameRegistration* frame) { vm::unregisterGcFrame(thread, *frame); }

}  // namespace

void addGcHandles(EntryPoints& entries) {
  entries.fcall("System.Runtime.InteropServices.GCHandle::_InternalAlloc", vm::guarded<&allocateGcHandle>);
  entries.fcall("System.Runtime.InteropServices.GCHandle::_InternalFree", vm::guarded<&freeGcHandle>);
  entries.fcall("System.Runtime.InteropServices.GCHandle::InternalSet", vm::guarded<&setGcHandle>);
  entries.fcall("System.Runtime.InteropServices.GCHandle::InternalCompareExchange",
                vm::guarded<&compareExchangeGcHandle>);

  entries.fcall("System.Runtime.DependentHandle::InternalAlloc", vm::guarded<&allocateDependentHandle>);
  entries.fcall("System.Runtime.DependentHandle::InternalFree", vm::guarded<&freeGcHandle>);
  entries.fcall("System.Runtime.DependentHandle::InternalGetDependent", vm::guarded<&getDependent>);
  entries.fcall("System.Runtime.DependentHandle::InternalGetTargetAndDependent", vm::guarded<&getTargetAndDependent>);
  entries.fcall("System.Runtime.DependentHandle::InternalSetDependent", vm::guarded<&setDependent>);
  entries.fcall("System.Runtime.DependentHandle::InternalSetTargetToNull", vm::guarded<&clearTarget>);

  entries.fcall("System.Runtime.GCFrameRegistration::RegisterForGCReporting", vm::guarded<&beginReporting>);
  entries.fcall("System.Runtime.GCFrameRegistration::UnregisterForGCReporting", vm::guarded<&endReporting>);
}

}  // namespace cilbridge::corelib
