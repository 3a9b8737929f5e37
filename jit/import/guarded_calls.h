#pragma once

// A call whose target the profile suggests becomes a test for that target, a direct call that can be inlined, and the
// general call for when the test fails.

#include <functional>

#include "jit/import/frame.h"

namespace cilbridge::jit {

using GeneralCall = std::function<Operand()>;

// The arguments have been coerced.
Operand guardVirtualCall(Frame& frame, types::Method& declared, std::span<const Operand> arguments,
                         const GeneralCall& general);
// Likewise, with the delegate's target first.
Operand guardDelegateCall(Frame& frame, types::Method& invoke, Value* code, std::span<const Operand> arguments,
                          const GeneralCall& general);

}  // namespace cilbridge::jit
