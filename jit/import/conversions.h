#pragma once

// The conv instructions of ECMA-335 III.3.27 to III.3.29.

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

struct IntegerType {
  uint32_t bits;
  bool isUnsigned;
};

Value* convertToInteger(Context& context, const Operand& operand, IntegerType target);
Value* convertChecked(Context& context, const Operand& operand, IntegerType target, bool isSourceUnsigned);
Value* convertToFloat(Context& context, const Operand& operand, Kind target, bool isSourceUnsigned);

}  // namespace cilbridge::jit
