#pragma once

#include "runtime/types/type.h"

namespace cilbridge::types {

// ECMA-335 I.8.7.1, as castclass applies it: may an object whose exact type is `source` (a value type stands for its
// box) be held as a `target`? Covers variance, array covariance and vectors' generic interfaces. A Nullable target
// is not unwrapped.
bool isCompatibleWith(Type& source, Type& target);

// May a box of `boxed` be unboxed as `target`? An enum and its underlying type are interchangeable.
bool canUnboxAs(Type& boxed, Type& target);

// A reference type, or a generic parameter whose constraints admit only those.
bool isKnownReference(Type& type);

bool derivesFrom(Type& type, Type& ancestor);  // a type derives from itself

}  // namespace cilbridge::types
