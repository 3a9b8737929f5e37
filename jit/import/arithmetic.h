#pragma once

// ECMA-335 III.1.5.

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

// `op` is an arithmetic, checked, bitwise or shift operation.
Value* binaryOperation(Context& context, Op op, bool isUnsigned, const Operand& left, const Operand& right);
Value* unaryOperation(Context& context, Op op, const Operand& operand);
Value* checkFinite(Context& context, const Operand& operand);

Test comparison(Context& context, Condition condition, const Operand& left, const Operand& right);
Test comparisonForBranch(Context& context, Condition condition, const Operand& left, const Operand& right);
Test isTrue(Context& context, const Operand& operand);

}  // namespace cilbridge::jit
