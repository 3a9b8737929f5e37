#pragma once

#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

constexpr size_t kStringBufferSize = 128;

// The string as terminated UTF-8: in `buffer`, of kStringBufferSize bytes, if it fits, and otherwise in memory from
// malloc. Null gives null.
char* encodeUtf8Argument(vm::Thread& thread, gc::Object* string, char* buffer);

// Frees a string's native memory, unless malloc cannot have given it to the caller: if it lies in a loaded image, on a
// stack, in a thread-local block, in the environment or in a managed object. Keeps errno.
void freeStringMemory(vm::Thread& thread, void* text);

}  // namespace cilbridge::ffi
