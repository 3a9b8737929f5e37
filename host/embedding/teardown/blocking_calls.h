#pragma once

#include "host/embedding/teardown/interposers.h"

namespace cilbridge::embedding {

// The calls that block on something other than a socket, and those that make what no SafeHandle owns.
void addBlockingCalls(vm::Runtime& runtime, Interposers& interposers);

// Makes each of them return, now and from now on.
void endBlockingCalls(vm::Runtime& runtime);

}  // namespace cilbridge::embedding
