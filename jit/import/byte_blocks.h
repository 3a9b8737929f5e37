#pragma once

// cpblk and initblk.

#include "jit/import/context.h"

namespace cilbridge::jit {

void copyBytes(Context& context, Value* to, Value* from, Value* size);
void fillBytes(Context& context, Value* to, Value* byte, Value* size);

}  // namespace cilbridge::jit
