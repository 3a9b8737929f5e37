#include "runtime/vm/speculation.h"

#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {

SpeculationScope::SpeculationScope(Thread& thread) : thread_(thread) { ++thread.state().speculations; }
SpeculationScope::~SpeculationScope() { --thread_.state().speculations; }

bool SpeculationScope::isOpen(Thread& thread) { return thread.state().speculations != 0; }

}  // namespace cilbridge::vm
