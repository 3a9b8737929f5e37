#pragma once

#include <span>

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// Assumes that a callee moves the addresses in its arguments as far as its contract allows: notes what it may store
// in the ref structs that it is lent, and returns what its result may hold. The arguments are matched to the last of
// the parameters, so newobj passes none for `this`.
Provenance traceEscapes(Frame& frame, Method& callee, const Contract& contract, std::span<const Value> arguments);

}  // namespace cilbridge::verifier
