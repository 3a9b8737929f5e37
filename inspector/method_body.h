#pragma once

#include "inspector/names.h"
#include "inspector/output.h"

namespace cilbridge::inspector {

// Its .maxstack, .locals, instructions and .try clauses. The method must have a body in IL.
void writeMethodBody(const Names& names, Token methodDef, Output& output);

}  // namespace cilbridge::inspector
