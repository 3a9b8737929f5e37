#pragma once

#include <span>

#include "runtime/verifier/frame.h"

namespace cilbridge::verifier {

// ECMA-335 II.14.6.1 and III.1.8.1.5, for the arguments of a delegate's constructor.
void checkDelegateConstruction(Frame& frame, Method& constructor, std::span<const Value> arguments);

// III.3.19: call and ldftn may pass over an override only on behalf of the object itself.
void checkNonVirtualUse(Frame& frame, Method& target, const Value& receiver);

}  // namespace cilbridge::verifier
