// JitInfo, debugging and tracing. No debugger attaches and no trace session starts, so nobody is listening.

#include <array>

#include "corelib/subjects.h"
#include "runtime/vm/compilation_tally.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::corelib {
namespace {

// Under System V one function serves any parameters, and any result that fits a register.
uintptr_t answerZero() { return 0; }
uintptr_t answerOne() { return 1; }

constexpr std::array kSilentQCalls = {
    "DebugDebugger_Break",
    "DebugDebugger_CustomNotification",
    "DebugDebugger_IsLoggingHelper",
    "DebugDebugger_IsManagedDebuggerAttached",
    "DebugDebugger_Launch",
    "DebugDebugger_Log",
    "EventPipeInternal_DeleteProvider",
    "EventPipeInternal_Disable",
    "EventPipeInternal_Enable",
    "EventPipeInternal_GetNextEvent",
    "EventPipeInternal_GetProvider",
    "EventPipeInternal_GetSessionInfo",
    "EventPipeInternal_SignalSession",
    "EventPipeInternal_WaitForSessionSignal",
    "EventPipeInternal_WriteEventData",
    "EventSource_GetClrConfig",
    "IsEventSourceLoggingEnabled",
    "LogEventSource",
    "NativeRuntimeEventSource_LogContentionLockCreated",
    "NativeRuntimeEventSource_LogContentionStart",
    "NativeRuntimeEventSource_LogContentionStop",
    "NativeRuntimeEventSource_LogThreadPoolIODequeue",
    "NativeRuntimeEventSource_LogThreadPoolIOEnqueue",
    "NativeRuntimeEventSource_LogThreadPoolIOPack",
    "NativeRuntimeEventSource_LogThreadPoolMinMaxThreads",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentAdjustment",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentSample",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadAdjustmentStats",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadStart",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadStop",
    "NativeRuntimeEventSource_LogThreadPoolWorkerThreadWait",
    "NativeRuntimeEventSource_LogThreadPoolWorkingThreadCount",
    "NativeRuntimeEventSource_LogWaitHandleWaitStart",
    "NativeRuntimeEventSource_LogWaitHandleWaitStop",
    "StackFrame_GetMethodDescFromNativeIP",
};

// CoreLib takes a zero handle from these for a failure.
constexpr std::array kHandleQCalls = {"EventPipeInternal_CreateProvider", "EventPipeInternal_DefineEvent"};

const vm::CompilationTally& tallyOf(vm::Thread& thread, bool ofThisThread) {
  return ofThisThread ? thread.extension<vm::CompilationTally>() : thread.runtime().extension<vm::CompilationTally>();
}

int64_t compiledMethods(vm::Thread& thread, bool ofThisThread) { return tallyOf(thread, ofThisThread).methods; }
int64_t compiledIlBytes(vm::Thread& thread, bool ofThisThread) { return tallyOf(thread, ofThisThread).ilBytes; }

int64_t compilationTicks(vm::Thread& thread, bool ofThisThread) {
  constexpr int64_t kNanosecondsPerTick = 100;
  return tallyOf(thread, ofThisThread).nanoseconds / kNanosecondsPerTick;
}

}  // namespace

void addDiagnostics(EntryPoints& entries) {
  for (const char* name : kSilentQCalls) entries.qcall(name, reinterpret_cast<const void*>(&answerZero));
  for (const char* name : kHandleQCalls) entries.qcall(name, reinterpret_cast<const void*>(&answerOne));
  entries.fcall("System.Runtime.JitInfo::GetCompiledMethodCount", vm::guarded<&compiledMethods>);
  entries.fcall("System.Runtime.JitInfo::GetCompiledILBytes", vm::guarded<&compiledIlBytes>);
  entries.fcall("System.Runtime.JitInfo::GetCompilationTimeInTicks", vm::guarded<&compilationTicks>);
}

}  // namespace cilbridge::corelib
