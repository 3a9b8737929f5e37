#pragma once

#include "jit/import/frame.h"

namespace cilbridge::jit {

// Imports any instruction that does not end a block.
void importOperation(Frame& frame, const metadata::Instruction& instruction);

// These return false if the instruction belongs to another group.
bool importNumericOperation(Frame& frame, const metadata::Instruction& instruction);
bool importMemoryOperation(Frame& frame, const metadata::Instruction& instruction);
bool importObjectOperation(Frame& frame, const metadata::Instruction& instruction);

}  // namespace cilbridge::jit
