#pragma once

#include "jit/import/counting.h"
#include "jit/import/frame.h"

namespace cilbridge::jit {

// Imports all the IL that control reaches from an offset, for the method being compiled. Its variables are set up.
void importBody(Frame& frame, uint32_t ilOffset, Counting* counting);

Operand importInlinedMethod(Frame& frame, std::span<const Operand> arguments);

}  // namespace cilbridge::jit
