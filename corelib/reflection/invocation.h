#pragma once

#include <cstdint>

#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

enum class Invocation : uint8_t { Call, Construct };

// A stub `static object (object target, void** arguments)` that calls the method, virtually if it is virtual, and boxes
// the result. Each argument is a byref to the value, or the byref itself, in memory that the caller reports.
types::Method& invokerOf(vm::Thread& thread, types::Method& method, Invocation invocation);

}  // namespace cilbridge::corelib
