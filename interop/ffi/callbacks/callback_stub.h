#pragma once

#include "interop/ffi/native_signature.h"

namespace cilbridge::ffi {

// Takes a call from native code to a static method, or to a delegate through its Invoke.
struct CallbackStub {
  // Throws MarshalDirective, naming the parameter.
  CallbackStub(vm::Thread& thread, types::Method& callee, const CallOptions& options);

  types::NativeCallLayout layout;
  const void* entry;  // of `static void (CallbackFrame* frame, TDelegate delegate)`
};

}  // namespace cilbridge::ffi
