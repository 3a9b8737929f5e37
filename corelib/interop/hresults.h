#pragma once

#include <cstdint>

#include "gc/object.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// A new exception of the type that a failure code stands for; a COMException if it stands for none.
gc::Object* exceptionForHResult(vm::Thread& thread, uint32_t code);

}  // namespace cilbridge::corelib
