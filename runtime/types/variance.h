#pragma once

#include "runtime/types/type.h"

namespace cilbridge::types {

// ECMA-335 II.9.7: throws TypeLoad if a definition has a variant parameter where that would break type safety.
// Static methods that are not virtual are exempt, as no variant conversion reaches them.
void checkVariance(Type& definition);

}  // namespace cilbridge::types
