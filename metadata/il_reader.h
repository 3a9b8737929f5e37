#pragma once

#include "metadata/il.h"

namespace cilbridge::metadata {

// Sets `instruction` to canonical(decodeInstruction(code, offset)) in one step, for passes that read every instruction.
void readCanonical(std::span<const uint8_t> code, uint32_t offset, Instruction& instruction);

}  // namespace cilbridge::metadata
