#pragma once

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

types::Type& boxedTypeOf(types::Type& type);  // T for a Nullable<T>

// Generic code boxes a value just to test it, cast it or call it, so `box` defers the allocation.
Operand deferBox(Context& context, const Operand& operand, types::Type& type);
Operand makeBox(Context& context, const Operand& deferred);
Operand contentsOf(const Operand& deferred);
Value* isBoxPresent(Context& context, const Operand& deferred);  // an I32: an empty Nullable boxes to null

Value* unboxAddress(Context& context, const Operand& operand, types::Type& type);
Operand unboxAny(Context& context, const Operand& operand, types::Type& type);

}  // namespace cilbridge::jit
