#pragma once

// See also staticAddressOf.

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {

constexpr uint32_t kMaxThreadStatics = 1U << 20;  // fields in one runtime

// ECMA-335 II.10.5.3.3. Returns early if this thread is already running the initializer, or if waiting for another
// would deadlock. Throws the same TypeInitializationException every time once it has failed.
void initializeType(Thread& thread, types::Type& type);
void initializeModule(Thread& thread, types::Module& module);

// The calling thread's copy, which never moves. Runs no type initializer.
void* threadStaticAddressOf(Thread& thread, types::Field& field);

}  // namespace cilbridge::vm
