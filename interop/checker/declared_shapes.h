#pragma once

#include "interop/checker/shape.h"
#include "interop/ffi/native_signature.h"

namespace cilbridge::checker {

// What native code is given for this declaration, and is expected to return.
Prototype prototypeOf(const ffi::NativeSignature& signature);

}  // namespace cilbridge::checker
