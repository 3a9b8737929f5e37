#pragma once

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// ECMA-335 III.1.8.1.1: simulates each instruction that control can reach, until no block's state changes.
void followControlFlow(Frame& frame);

}  // namespace cilbridge::verifier
