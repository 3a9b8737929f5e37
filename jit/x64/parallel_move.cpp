#include "jit/x64/parallel_move.h"

namespace cilbridge::jit {

namespace {

void writeMove(CodeWriter& writer, const Move& move) {
  if (move.to.reg != Register::None) {
    writer.load(move.to.reg, move.from);
  } else {
    writer.store(x86::ptr(x86::rbp, move.to.frameOffset), move.from);
  }
}

}  // namespace

void writeParallelMove(CodeWriter& writer, std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  const auto isStillRead = [&](const Place& place) {
    return std::any_of(moves.begin(), moves.end(), [&](const Move& move) { return move.from == place; });
  };
  while (!moves.empty()) {
    const size_t before = moves.size();
    for (size_t i = moves.size(); i-- > 0;) {
      if (isStillRead(moves[i].to)) continue;
      writeMove(writer, moves[i]);
      moves[i] = moves.back();
      moves.pop_back();
    }
    if (moves.size() < before) continue;

    // Only cycles are left. This one is done before the scratch register is needed again.
    const Place saved = moves.front().from;
    writer.load(kFloatScratch, saved);
    for (Move& move : moves) {
      if (move.from == saved) move.from = {.reg = kFloatScratch, .kind = saved.kind};
    }
  }
}

}  // namespace cilbridge::jit
