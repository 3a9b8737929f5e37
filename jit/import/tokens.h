#pragma once

// What an instruction's token names. If the method may not access it, the instruction throws when it is reached.

#include "jit/import/frame.h"

namespace cilbridge::jit {

types::Type& typeOperand(Frame& frame, metadata::Token token);
types::Method& methodOperand(Frame& frame, metadata::Token token);
types::Field& fieldOperand(Frame& frame, metadata::Token token);

}  // namespace cilbridge::jit
