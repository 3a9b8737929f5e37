#pragma once

// Both ends of runtime/vm/calling_convention.h.

#include <vector>

#include "jit/import/context.h"
#include "jit/import/operand.h"

namespace cilbridge::jit {

enum class CallKind : bool { Ordinary, Tail };

// The arguments have been coerced, `this` first. After a tail call the context is in a dead end.
Operand callManaged(Context& context, Value* target, const types::Signature& signature,
                    std::span<const Operand> arguments, CallKind kind = CallKind::Ordinary);

// At the entry. Also sets up the result buffer.
std::vector<Operand> receiveArguments(Context& context, types::Type* thisType, const types::Signature& signature);
void returnResult(Context& context, types::Type& type, const Operand& result);

}  // namespace cilbridge::jit
