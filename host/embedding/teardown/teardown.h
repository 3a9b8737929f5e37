#pragma once

// The class library assumes that it lives as long as the process: its threads block for good inside libSystem.Native,
// it registers process-wide callbacks there, and it leaves descriptors open. This folder lets a runtime end anyway.

#include <string>
#include <vector>

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::embedding {

void prepareForTeardown(vm::Runtime& runtime);  // before it has other body providers

// Raises ProcessExit, ends the other threads and releases every SafeHandle. If threads stay in native code, it stops
// short and describes each; it can then be called again.
std::vector<std::string> tearDown(vm::Thread& thread);

}  // namespace cilbridge::embedding
