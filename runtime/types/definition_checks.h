#pragma once

#include "runtime/types/type.h"

namespace cilbridge::types {

// Throws TypeLoad if a definition breaks a rule that type safety rests on. Loading a type does this, except in the
// framework, which is trusted and spared the cost.
void checkDefinition(Type& definition);

}  // namespace cilbridge::types
