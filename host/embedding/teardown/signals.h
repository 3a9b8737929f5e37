#pragma once

// libSystem.Native has one signal thread and one callback of each kind for the whole process. It is given ours, which
// pass each signal on to the runtimes that are alive.

#include "host/embedding/teardown/interposers.h"

namespace cilbridge::embedding {

void addSignalCalls(Interposers& interposers);

// No signal reaches the runtime after this. Its child processes are reaped when they exit.
void stopSignals(vm::Thread& thread);

}  // namespace cilbridge::embedding
