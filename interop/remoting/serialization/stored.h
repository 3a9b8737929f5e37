#pragma once

#include <string_view>
#include <vector>

#include "runtime/types/type.h"
#include "runtime/vm/thread.h"

// The runtime's half of Cilbridge.Serializer, which adds the header. Failures are SerializationExceptions.
namespace cilbridge::remoting {

void serializeGraph(vm::Thread& thread, gc::Object* stream, gc::Object* graph);
// `words` is a pinned segment; `type` is a RuntimeType, and `allowed` an array of them.
gc::Object* deserializeGraph(vm::Thread& thread, const uint64_t* words, int32_t count, gc::Object* type,
                             gc::Object* allowed);

[[noreturn]] void throwSerialization(vm::Thread& thread, std::string_view message);
std::vector<types::Type*> typesOfMirrors(vm::Thread& thread, gc::Object* array);

}  // namespace cilbridge::remoting
