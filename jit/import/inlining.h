#pragma once

#include <optional>

#include "jit/import/frame.h"

namespace cilbridge::jit {

// Imports the callee in place if that is allowed and looks worthwhile. The arguments have been coerced.
std::optional<Operand> tryInline(Frame& caller, types::Method& callee, std::span<const Operand> arguments);

// True of a small method that can only throw.
bool neverReturns(Context& context, types::Method& method);

}  // namespace cilbridge::jit
