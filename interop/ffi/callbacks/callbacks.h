#pragma once

// Function pointers for managed code, and delegates for native code. The thread is in managed mode.

#include "gc/object.h"
#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

// The same for as long as the delegate lives, which it does not prolong. Calling it later still works if the delegate
// had no state, and otherwise ends the process with a report. Null gives null, here and below.
const void* functionPointerFor(vm::Thread& thread, gc::Object* delegate);

// The delegate behind one of our own pointers if it is of that type; otherwise a new one that calls the function.
gc::Object* delegateFor(vm::Thread& thread, const void* function, types::Type& delegateType);

// For a static method whose parameters need no converting.
const void* functionPointerOfMethod(vm::Thread& thread, types::Method& method);
// Null unless the method is [UnmanagedCallersOnly].
const void* unmanagedEntryOf(vm::Thread& thread, types::Method& method);

}  // namespace cilbridge::ffi
