#pragma once

#include "metadata/il.h"

namespace cilbridge::cls {

struct StackEffect {
  uint32_t pops = 0;
  uint32_t pushes = 0;
};

// ECMA-335 Partition III, for a canonical opcode. That of a call or of `ret` depends on a signature, and is given as
// none.
StackEffect stackEffectOf(metadata::Opcode opcode);
bool fallsThrough(metadata::Opcode opcode);

}  // namespace cilbridge::cls
