#pragma once

#include "runtime/types/type.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

// The entry of `void (ref byte managed, byte* native, int operation, ref CleanupWorkListElement)`, through which
// Marshal copies a structure to native memory (0), copies it back (1) or frees what its fields point to (2).
const void* structureStubOf(vm::Thread& thread, types::Type& type);

}  // namespace cilbridge::ffi
