#pragma once

// The call instructions: which method runs, and whether it is expanded, inlined or called.

#include <vector>

#include "jit/import/frame.h"

namespace cilbridge::jit {

// `arguments` start with `this`. These follow the frame's prefixes.
Operand importCall(Frame& frame, types::Method& method, std::vector<Operand> arguments);
Operand importVirtualCall(Frame& frame, types::Method& method, std::vector<Operand> arguments);
Operand importIndirectCall(Frame& frame, const types::Signature& signature, Value* target,
                           std::vector<Operand> arguments);
Operand importNewObject(Frame& frame, types::Method& constructor, std::vector<Operand> arguments);

Value* functionPointer(Frame& frame, types::Method& method);
Value* virtualFunctionPointer(Context& context, Value* object, types::Method& method);

// A call that the importer itself needs, which no prefix concerns.
Operand callLibrary(Frame& frame, types::Method& method, std::vector<Operand> arguments);

}  // namespace cilbridge::jit
