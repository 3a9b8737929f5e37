#pragma once

#include <vector>

#include "runtime/types/method.h"

namespace cilbridge::types {

bool hasInterface(Type& type, Type& contract);  // that very one, without variance

// What may run when the interface's method `declared`, which has no method arguments, is called on `receiver`. There
// is more than one only if no default is the most specific. An abstract one means that there is no code.
std::vector<Method*> interfaceCandidates(Type& receiver, Method& declared);

}  // namespace cilbridge::types
