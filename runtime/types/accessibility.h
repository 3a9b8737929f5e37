#pragma once

#include "runtime/types/field.h"
#include "runtime/types/method.h"

namespace cilbridge::types {

// ECMA-335 I.8.5.3, with InternalsVisibleTo and IgnoresAccessChecksTo. Type arguments must be accessible too.
bool canAccess(Type& from, Type& target);
bool canAccess(Type& from, Method& target);
bool canAccess(Type& from, Field& target);

}  // namespace cilbridge::types
