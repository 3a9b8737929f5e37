#pragma once

#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {

// Supplies what Cilbridge.Component needs of the runtime.
void installComponents(vm::Runtime& runtime);

}  // namespace cilbridge::remoting
