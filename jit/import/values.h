#pragma once

// Moving values of any type between the evaluation stack and memory.

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

bool travelsInMemory(types::Type& type);
Value* newTemporary(Context& context, types::Type& type);  // the address of a fresh slot

// An operand of `type` from its scalar parts, or from its address if it has none.
Operand operandOf(types::Type& type, std::span<Value* const> values);
Operand zeroValue(Context& context, types::Type& type);

// A struct in memory comes borrowed. `flags` are Value's.
Operand loadValue(Context& context, types::Type& type, Value* base, int64_t offset = 0, unsigned flags = 0);
void storeValue(Context& context, types::Type& type, Value* base, int64_t offset, const Operand& operand,
                unsigned flags = 0);
void clearValue(Context& context, types::Type& type, Value* address);

Operand owned(Context& context, const Operand& operand);  // copies what is borrowed
Value* addressOfCopy(Context& context, types::Type& type, const Operand& operand);

// The implicit conversions of ECMA-335 III.1.6. Refuses the IL if none applies.
Value* coerce(Context& context, Value* value, Kind kind);
Operand coerce(Context& context, const Operand& operand, types::Type& type);

// These make a deferred box, and refuse the IL if the operand is of another sort.
Value* asScalar(Context& context, const Operand& operand);
Value* asInteger(Context& context, const Operand& operand);
Value* asPointer(Context& context, const Operand& operand);
Value* asObject(Context& context, const Operand& operand);

}  // namespace cilbridge::jit
