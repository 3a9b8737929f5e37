#pragma once

#include "jit/import/intrinsic_expansions.h"

namespace cilbridge::jit::vectors {

// A method of Vector128, Vector256 or Vector, or of their generic types. Any that this leaves has IL that works.
intrinsics::Expansion expandPortable;

// A method in System.Runtime.Intrinsics.X86, whose IL mostly just calls itself.
intrinsics::Expansion expandX86;

// For those of X86Base, Sse42, Popcnt, Lzcnt, Bmi1 and Bmi2 that involve no vector.
intrinsics::Expansion expandScalarX86;

}  // namespace cilbridge::jit::vectors
