#pragma once

#include <cstdint>

#include "runtime/types/type.h"

namespace cilbridge::types {

enum class Convention : uint8_t {
  Managed,
  VarArg,
  Unmanaged,              // System V; the thread leaves managed mode for the call
  UnmanagedNoTransition,  // SuppressGCTransition
  Runtime,  // System V, into our own C++: stays in managed mode, may take references, collect and throw; stubs only
};

// A signature with its types resolved and its custom modifiers dropped. An explicit `this` is a plain parameter.
struct Signature {
  Convention convention = Convention::Managed;
  bool hasThis = false;
  Type* returnType = nullptr;
  TypeList parameters;
};

}  // namespace cilbridge::types
