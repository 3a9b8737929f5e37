#pragma once

#include "registry-free-resolver/resolver.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// Honours System.GC.HeapHardLimit and HeapHardLimitPercent, and their DOTNET_GC variables.
void applyConfiguredHeapLimit(vm::Thread& thread, const resolver::Properties& properties);

}  // namespace cilbridge::corelib
