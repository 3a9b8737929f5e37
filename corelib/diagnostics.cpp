// No debugger attaches and no trace session starts, so these entry points report that nobody is listening.

#include <array>

#include "corelib/subjects.h"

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
    "EventPipeInternal_EventActivityIdControl",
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

constexpr std::array kUncountedFCalls = {
    "System.Runtime.JitInfo::GetCompilationTimeInTicks",
    "System.Runtime.JitInfo::GetCompiledILBytes",
    "System.Runtime.JitInfo::GetCompiledMethodCount",
};

}  // namespace

void addDiagnostics(EntryPoints& entries) {
  for (const char* name : kSilentQCalls) entries.qcall(name, reinterpret_cast<const void*>(&answerZero));
  for (const char* name : kHandleQCalls) entries.qcall(name, reinterpret_cast<const void*>(&answerOne));
  for (const char* name : kUncountedFCalls) entries.fcall(name, reinterpret_cast<const void*>(&answerZero));
}

}  // namespace cilbridge::corelib
