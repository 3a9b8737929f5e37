#pragma once

#include "jit/import/frame.h"
#include "jit/import/managed_convention.h"

namespace cilbridge::jit {

// Fills a new delegate whose method is known, from its constructor's arguments. False leaves that to the constructor.
bool tryBindDelegate(Context& context, const Operand& delegate, std::span<const Operand> arguments);

bool isDelegateInvoke(types::Method& method);
Operand invokeDelegate(Frame& frame, types::Method& invoke, std::span<const Operand> arguments, CallKind kind);

}  // namespace cilbridge::jit
