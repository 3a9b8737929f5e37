#pragma once

#include "runtime/types/method.h"

namespace cilbridge::vm {

class Thread;

// A function pointer for a host's hot calls of a static method whose parameters need no converting. Both conventions
// put numbers in the same registers, so a call from outside every runtime enters the method with nothing moved.
// `general` is the method's ordinary callback. It serves all other calls, and is the result if the signature is too
// long. An exception that leaves the method is unhandled.
const void* directEntryOf(Thread& thread, types::Method& method, const void* general);

}  // namespace cilbridge::vm
