#pragma once

#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {

// Supplies what Cilbridge.Component needs of the runtime. If this runtime verifies, so do its child processes.
void installComponents(vm::Runtime& runtime, bool isVerifying);

}  // namespace cilbridge::remoting
