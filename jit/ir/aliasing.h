#pragma once

// Questions about two loads or stores.

#include "jit/ir/value.h"

namespace cilbridge::jit {

bool haveSameBase(const Value& a, const Value& b);  // and index, so that only their offsets can differ
bool mayOverlap(const Value& a, const Value& b);

}  // namespace cilbridge::jit
