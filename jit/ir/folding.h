#pragma once

#include <optional>

#include "jit/ir/builder.h"

namespace cilbridge::jit {

// Simplifies one instruction by looking at its operands alone. Returns the instruction, perhaps changed; or a value
// that stands for it; or null if it has no result and does nothing.
Value* fold(Builder& builder, Value& value);

// Rewrites a test in its simplest form, with any constant second, and gives its outcome if that is certain.
std::optional<bool> decide(Test& test);

inline Test testOf(const Value& value) { return {value.condition, value.operand(0), value.operand(1)}; }

bool isNonNegative(const Value* value);

}  // namespace cilbridge::jit
