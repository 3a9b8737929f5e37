#pragma once

// Allocation and type tests.

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

Operand allocateObject(Context& context, types::Type& type);

// Both fault if the object is null.
Value* loadTypeOf(Context& context, Value* object);
Value* loadDispatchTableOf(Context& context, Value* object);

// The type that a reference is sure to have unless it is null, if that is known.
types::Type* exactTypeOf(const Operand& reference);
bool hasNoSubtypes(types::Type& type);

Operand testType(Context& context, const Operand& operand, types::Type& target);   // isinst
Operand castClass(Context& context, const Operand& operand, types::Type& target);  // castclass

}  // namespace cilbridge::jit
