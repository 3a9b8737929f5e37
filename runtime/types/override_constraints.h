#pragma once

#include "runtime/types/method.h"

namespace cilbridge::types {

// Whether all type arguments that suit `overridden` suit `method` too.
bool acceptsTypeArgumentsOf(Method& method, Method& overridden);

// Throws TypeLoad if a generic method fails that test for one that it overrides or implements in this definition.
void checkOverrideConstraints(Type& definition);

}  // namespace cilbridge::types
