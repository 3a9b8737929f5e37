#pragma once

// Runtime::shutDown in steps, for a host that wakes blocked threads between them, and may try again later.

#include <chrono>
#include <string>
#include <vector>

namespace cilbridge::vm {

class Runtime;
class Thread;

// Whether the calling native thread has frames of the runtime's on its stack.
bool isCallerInside(Runtime& runtime);

// From now on every other thread ends at its next wait or safepoint. The caller may go on running managed code, short
// of a wait that only another thread could end.
void beginShutdown(Thread& caller);

// False if other threads still use the runtime when the time is up.
bool awaitOtherThreads(Thread& caller, std::chrono::milliseconds patience);

// A line for each of those: its name, its id and its innermost managed frames.
std::vector<std::string> describeOtherThreads(Thread& caller);

}  // namespace cilbridge::vm
