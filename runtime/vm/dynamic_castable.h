#pragma once

// Objects that implement IDynamicInterfaceCastable. All but the first of these run the object's code.

#include "runtime/vm/roots.h"

namespace cilbridge::vm {

// Such an object answers for itself about the interfaces that its type lacks, so those answers are not remembered.
bool decidesItsInterfaces(Thread& thread, types::Type& type, types::Type& target);

// With `mayThrow`, the object may refuse by an exception of its own.
bool claimsInterface(Thread& thread, const Root& object, types::Type& interface, bool mayThrow);
types::Method& findDynamicImplementation(Thread& thread, const Root& object, types::Method& declared);

}  // namespace cilbridge::vm
