#pragma once

// Two-pass dispatch (ECMA-335 I.12.4.2) through the run of managed frames that the exit record starts. Each of these
// leaves by a jump, so its callers hold no C++ scope.

#include <cstdint>

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::vm {

class Thread;

enum class RaiseKind : uint8_t {
  Throw,     // starts a new trace
  Rethrow,   // adds to the trace, which has the first frame already
  Continue,  // adds to the trace: the exception comes out of C++
};

[[noreturn]] void raiseException(Thread& thread, gc::Object* thrown, RaiseKind kind);
[[noreturn]] void resumeUnwind(Thread& thread, gc::Object* exception, uintptr_t handler);

void makeSpareOutOfMemory(Thread& thread);

}  // namespace cilbridge::vm
