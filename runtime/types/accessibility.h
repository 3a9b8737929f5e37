#pragma once

#include "runtime/types/field.h"
#include "runtime/types/method.h"

namespace cilbridge::types {

// ECMA-335 I.8.5.3, with InternalsVisibleTo and IgnoresAccessChecksTo. Type arguments must be accessible too.
bool canAccess(Type& from, Type& target);
bool canAccess(Type& from, Method& target);
bool canAccess(Type& from, Field& target);

// The type and method arguments of `from` are always accessible to it, so generic methods' code should ask with these.
bool canAccess(Method& from, Type& target);
bool canAccess(Method& from, Method& target);
bool canAccess(Method& from, Field& target);

// Only whether the flags of a field or method of `owner` admit `from`.
bool canAccessMember(Type& from, Type& owner, uint32_t attributes);

}  // namespace cilbridge::types
