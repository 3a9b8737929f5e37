#include "corelib/interruption.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "runtime/vm/monitor.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

using vm::MonitorResult;

// What the fast paths tell CoreLib.
enum class EnterOutcome : int32_t { Contended, Entered };
enum class ExitOutcome : int32_t { Done = 0, NotOwner = 4 };

// False for a timeout.
Bool checkMonitorResult(vm::Thread& thread, MonitorResult result) {
  if (result == MonitorResult::Interrupted) throwInterrupted(thread);
  if (result == MonitorResult::NotOwner) vm::throwManaged(thread, "System.Threading", "SynchronizationLockException");
  return toBool(result == MonitorResult::Done);
}

bool enterAtOnce(vm::Thread& thread, gc::Object* object) {
  return vm::enterUncontended(thread, object) || vm::tryEnterMonitor(thread, object);
}

EnterOutcome enterBeforeWaiting(vm::Thread& thread, gc::Object* object, int32_t /*timeout*/) {
  return enterAtOnce(thread, object) ? EnterOutcome::Entered : EnterOutcome::Contended;
}

Bool enterWithin(vm::Thread& thread, ObjectHandleOnStack object, int32_t timeout) {
  return checkMonitorResult(thread, vm::enterMonitor(thread, object.get(), vm::deadlineAfter(timeout)));
}

void enterEventually(vm::Thread& thread, ObjectHandleOnStack object) {
  checkMonitorResult(thread, vm::enterMonitor(thread, object.get()));
}

ExitOutcome exitLock(vm::Thread& thread, gc::Object* object) {
  const bool isDone = vm::exitUncontended(thread, object) || vm::exitMonitor(thread, object) == MonitorResult::Done;
  return isDone ? ExitOutcome::Done : ExitOutcome::NotOwner;
}

void reportFailedExit(vm::Thread& thread, ObjectHandleOnStack /*object*/, ExitOutcome /*outcome*/) {
  checkMonitorResult(thread, MonitorResult::NotOwner);
}

Bool waitForPulse(vm::Thread& thread, ObjectHandleOnStack object, int32_t timeout) {
  return checkMonitorResult(thread, vm::waitOnMonitor(thread, object.get(), vm::deadlineAfter(timeout)));
}

void pulseOne(vm::Thread& thread, ObjectHandleOnStack object) {
  checkMonitorResult(thread, vm::pulseMonitor(thread, object.get()));
}

void pulseAll(vm::Thread& thread, ObjectHandleOnStack object) {
  checkMonitorResult(thread, vm::pulseAllMonitor(thread, object.get()));
}

uint64_t lockContentionCount(vm::Thread& thread) { return vm::monitorContentionCount(thread.runtime()); }

}  // namespace

void addMonitors(EntryPoints& entries) {
  entries.fcall("System.Threading.Monitor::TryEnter_FastPath", vm::guarded<&enterAtOnce>);
  entries.fcall("System.Threading.Monitor::TryEnter_FastPath_WithTimeout", vm::guarded<&enterBeforeWaiting>);
  entries.fcall("System.Threading.Monitor::Exit_FastPath", vm::guarded<&exitLock>);
  entries.fcall("System.Threading.Monitor::IsEnteredNative", vm::guarded<&vm::ownsMonitor>);
  entries.qcall("Monitor_Enter_Slowpath", vm::guarded<&enterEventually>);
  entries.qcall("Monitor_TryEnter_Slowpath", vm::guarded<&enterWithin>);
  entries.qcall("Monitor_Exit_Slowpath", vm::guarded<&reportFailedExit>);
  entries.qcall("Monitor_Wait", vm::guarded<&waitForPulse>);
  entries.qcall("Monitor_Pulse", vm::guarded<&pulseOne>);
  entries.qcall("Monitor_PulseAll", vm::guarded<&pulseAll>);
  entries.qcall("Monitor_GetLockContentionCount", vm::guarded<&lockContentionCount>);
}

}  // namespace cilbridge::corelib
