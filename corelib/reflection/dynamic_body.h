#pragma once

#include <memory>
#include <vector>

#include "gc/object.h"
#include "metadata/blob.h"
#include "runtime/vm/il_source.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// The type that a DynamicMethod's System.Resolver says that it belongs to. Null if that is a module.
types::Type* readDynamicOwner(vm::Thread& thread, gc::Object* resolver);

const types::Signature& readDynamicSignature(vm::Thread& thread, gc::Object* resolver, types::LoadContext& context,
                                             metadata::Blob signature);

struct DynamicBody {
  std::unique_ptr<vm::IlSource> source;
  std::vector<types::Method*> callees;
};

// Copies the IL out of the resolver with all its tokens resolved, so that compiling it runs no managed code.
DynamicBody readDynamicBody(vm::Thread& thread, gc::Object* resolver, types::LoadContext& context);

}  // namespace cilbridge::corelib
