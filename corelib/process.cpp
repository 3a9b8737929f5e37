// The ways in which a program ends.

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "corelib/corelib.h"
#include "corelib/members.h"
#include "corelib/qcall.h"
#include "corelib/subjects.h"
#include "metadata/text.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/exit_actions.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"
#include "runtime/vm/unhandled.h"

namespace cilbridge::corelib {
namespace {

struct ExitState {
  std::atomic<int> code = 0;
  std::atomic<vm::Thread*> exitingThread = nullptr;
};

int32_t readExitCode(vm::Thread& thread) { return exitCode(thread.runtime()); }
void writeExitCode(vm::Thread& thread, int32_t code) { setExitCode(thread.runtime(), code); }

void exitProcess(vm::Thread& thread, int32_t code) {
  setExitCode(thread.runtime(), code);
  raiseProcessExit(thread);
  const int status = exitCode(thread.runtime());  // a handler may have changed it
  const vm::NativeScope native(thread);
  std::exit(status);
}

void failFast(vm::Thread& thread, StackCrawlMarkHandle /*caller*/, const char16_t* message,
              ObjectHandleOnStack exception, const char16_t* source) {
  std::string report = "Process terminated.\n";
  for (const char16_t* line : {source, message}) {
    if (line != nullptr) report += toUtf8(line) + '\n';
  }
  for (const vm::StackFrame& frame : vm::captureStack(thread)) report += "   at " + frame.method->displayName() + '\n';
  if (exception.get() != nullptr) report += vm::describeException(thread, vm::Root(thread, exception.get())) + '\n';
  std::fputs(report.c_str(), stderr);
  std::abort();
}

// AppContext.OnProcessExit is the last two calls, with the disposal of event sources between them. If no source was
// ever made, that would set them all up, which is a tenth of a small program's work.
void runExitHandlers(vm::Thread& thread) {
  const auto notify = [&](std::string_view nameSpace, std::string_view type) {
    vm::callTopLevel(thread, coreLibMethod(thread, nameSpace, type, "OnProcessExit", 0));
  };
  types::Type& eventSource = thread.types().coreType("System.Diagnostics.Tracing", "EventSource");
  if (vm::initializedFlagOf(thread, eventSource) != 0) return notify("System", "AppContext");
  notify("System.Runtime.Loader", "AssemblyLoadContext");
  notify("System", "AppDomain");
}

}  // namespace

int exitCode(vm::Runtime& runtime) { return runtime.extension<ExitState>().code; }

void setExitCode(vm::Runtime& runtime, int code) { runtime.extension<ExitState>().code = code; }

void raiseProcessExit(vm::Thread& thread) {
  vm::Thread* first = nullptr;
  if (thread.runtime().extension<ExitState>().exitingThread.compare_exchange_strong(first, &thread)) {
    runExitHandlers(thread);
    thread.runtime().extension<vm::ExitActions>().run(thread);
  } else if (first != &thread) {
    for (;;) thread.park({}, vm::Interruptible::No);
  }
}

void addProcess(EntryPoints& entries) {
  entries.fcall("System.Environment::get_ExitCode", vm::guarded<&readExitCode>);
  entries.fcall("System.Environment::set_ExitCode", vm::guarded<&writeExitCode>);
  entries.qcall("Environment_Exit", vm::guarded<&exitProcess>);
  entries.qcall("Environment_FailFast", vm::guarded<&failFast>);
}

}  // namespace cilbridge::corelib
