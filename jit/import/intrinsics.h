#pragma once

// Methods that the compiler expands itself. The table of CoreLib's ones changes with the .NET version.

#include <optional>

#include "jit/import/frame.h"
#include "jit/import/managed_convention.h"

namespace cilbridge::jit {

// An array's accessor, a delegate's Invoke or one of CoreLib's intrinsics, given coerced arguments.
// Empty, with nothing emitted, if the method is none of those or has to run as written this time.
std::optional<Operand> expandBuiltIn(Frame& frame, types::Method& method, std::span<const Operand> arguments,
                                     CallKind kind);

// The few that can do without the boxes that their arguments stand for, or without a virtual call.
std::optional<Operand> expandOnBoxes(Frame& frame, types::Method& method, std::span<const Operand> arguments);

}  // namespace cilbridge::jit
