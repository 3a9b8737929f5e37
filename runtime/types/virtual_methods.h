#pragma once

#include <cstdint>

#include "runtime/types/method.h"

namespace cilbridge::types {

uint32_t virtualSlotCount(Type& type);
Method& methodInSlot(Type& type, uint32_t slot);  // generic methods come uninstantiated

// ECMA-335 II.10.3 and II.12.2: the method that runs when `declared` is called on exactly `receiver`. Covers class and
// interface methods, variance, default and static virtual members, generic methods (the result has the method
// arguments of `declared`), and vectors' generic interfaces (SZArrayHelper's methods). Null if there is none; throws
// AmbiguousImplementation if no default implementation is the most specific.
Method* findImplementation(Type& receiver, Method& declared);

// Throws TypeLoad if a concrete type leaves an abstract or interface method without an implementation. Loading a type
// from outside the framework does this.
void checkImplementations(Type& definition);

}  // namespace cilbridge::types
