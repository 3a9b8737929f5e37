#pragma once

#include "runtime/types/method.h"
#include "runtime/types/type.h"

namespace cilbridge::types {

// ECMA-335 II.9.11, with `allows ref struct`: may `argument` stand for the generic parameter `parameter`, whose
// constraints are read in `context`? An argument that is itself a generic parameter is judged by its own constraints.
bool satisfiesConstraints(Type& argument, Type& parameter, const GenericContext& context);

// Of an instantiation's own arguments. Anything that is not an instantiation passes.
bool satisfiesConstraints(Type& type);
bool satisfiesConstraints(Method& method);

// Throw TypeLoad, naming the argument and the parameter. They cover every closed instantiation that is mentioned.
void checkConstraints(Type& type);
void checkConstraints(Method& method);

}  // namespace cilbridge::types
