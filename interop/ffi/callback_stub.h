#pragma once

#include "interop/ffi/closure.h"
#include "interop/ffi/native_signature.h"

namespace cilbridge::ffi {

// Takes a call from native code to a static method, or to a delegate through its Invoke.
class CallbackStub {
 public:
  // Throws MarshalDirective, naming the parameter.
  CallbackStub(vm::Thread& thread, types::Method& callee, const CallOptions& options);

  [[nodiscard]] const CallbackPlan& plan() const { return plan_; }

  // In managed mode. An exception that escapes is unhandled. `delegate` is null for a static method.
  void run(vm::Thread& thread, const std::byte* arguments, void* result, gc::Object* delegate) const;

 private:
  CallbackStub(vm::Thread& thread, const NativeSignature& signature);

  CallbackPlan plan_;
  const void* entry_;
};

}  // namespace cilbridge::ffi
