#pragma once

// The life of the class library in one runtime.

#include <span>
#include <string>

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::corelib {

// Binds CoreLib's entry points. It comes before ffi::install, since a QCall is declared as a P/Invoke.
void install(vm::Runtime& runtime);

// Readies CoreLib to run, with the resolver's properties. Once, before any other managed code.
void start(vm::Thread& thread);

// Sets what Environment.GetCommandLineArgs returns, and returns the string[] for Main.
gc::Object* setCommandLine(vm::Thread& thread, const std::string& program, std::span<const std::string> arguments);

// For the thread that has run Main. Meanwhile it counts as stopped, since others may be waiting for that.
void awaitForegroundThreads(vm::Thread& main);

// Environment.ExitCode.
int exitCode(vm::Runtime& runtime);
void setExitCode(vm::Runtime& runtime, int code);

// Raises AppDomain.ProcessExit, once. Its thread goes on to end the process, so any other that calls this never
// returns.
void raiseProcessExit(vm::Thread& thread);

}  // namespace cilbridge::corelib
