#pragma once

#include <functional>
#include <memory>

#include "interop/ffi/native_signature.h"

namespace cilbridge::ffi {

// The body of a method that calls native code with the parameters of `declaration`. They follow the stub's first
// argument if the declaration is a delegate's Invoke. `loadTarget` starts on an empty stack and leaves the function's
// address. If the signature cannot be marshalled, the body throws MarshalDirectiveException.
std::unique_ptr<vm::IlSource> makeCallStub(vm::Thread& thread, types::Method& declaration, const CallOptions& options,
                                           const std::function<void(Stub&)>& loadTarget);

// Gives such a body to a synthetic method; `shownAs` is as for vm::attachBody.
void attachCallStub(vm::Thread& thread, types::Method& synthetic, std::unique_ptr<vm::IlSource> body,
                    types::Method* shownAs = nullptr);
// Whether the method's calli has its arguments converted already.
bool isCallStub(vm::Thread& thread, types::Method& method);

}  // namespace cilbridge::ffi
