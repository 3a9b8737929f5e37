#pragma once

#include "runtime/vm/exceptions.h"

namespace cilbridge::corelib {

[[noreturn]] inline void throwInterrupted(vm::Thread& thread) {
  vm::throwManaged(thread, "System.Threading", "ThreadInterruptedException");
}

}  // namespace cilbridge::corelib
