#pragma once

#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// Gives a DynamicMethod its body, and likewise every one that it calls. Call it before handing out a way to run a
// method; any other method is left alone. It cannot be done as the method is created, because a token for the method
// itself resolves only after that.
void completeDynamicMethod(vm::Thread& thread, types::Method& method);

}  // namespace cilbridge::corelib
