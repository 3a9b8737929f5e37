#pragma once

// The C# compiler reaches into an inline array through helpers that it adds to the assembly. They check nothing, so
// they are known by their exact instructions, and it is each call that must be shown to stay in bounds.

#include <span>

#include "runtime/verifier/contract.h"

namespace cilbridge::verifier {

class Frame;

void recognizeInlineArrayHelper(Method& method, Contract& contract);  // sets contract.helper if it is one
void checkInlineArrayCall(Frame& frame, Method& method, const InlineArrayHelper& helper,
                          std::span<const Value> arguments);

}  // namespace cilbridge::verifier
