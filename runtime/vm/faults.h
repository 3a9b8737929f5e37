#pragma once

// The process's one dispatcher for the signals of a crash. A fault that is not a runtime's goes to the earlier handler.

namespace cilbridge::vm {

void installFaultHandlers();

// Gives the calling thread a stack to handle its own stack's overflow on, unless it has one.
void prepareThreadForFaults();

}  // namespace cilbridge::vm
