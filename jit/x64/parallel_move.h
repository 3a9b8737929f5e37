#pragma once

#include <vector>

#include "jit/x64/code_writer.h"

namespace cilbridge::jit {

struct Move {
  Place to;
  Place from;
};

// As if all were done at once. Uses r11 and xmm15.
void writeParallelMove(CodeWriter& writer, std::vector<Move> moves);

}  // namespace cilbridge::jit
