#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/types/method.h"

namespace cilbridge::vm {

class Thread;

struct StackFrame {
  types::Method* method;
  uint32_t ilOffset;
  bool endsForeignTrace;     // "End of stack trace from previous location" follows it
  const void* framePointer;  // its locals lie below this, and its callers' above; null in an exception's trace
};

// The calling thread's managed frames, innermost first, with the inlined ones and without stubs.
std::vector<StackFrame> captureStack(Thread& thread, size_t limit = SIZE_MAX);

}  // namespace cilbridge::vm
