#pragma once

#include <queue>
#include <vector>

#include "jit/import/frame.h"
#include "jit/import/regions.h"

namespace cilbridge::jit {

// The IL blocks that control has been found to reach, and the stacks that it brings to them.
class IlBlocks {
 public:
  IlBlocks(Frame& frame, const Regions& regions);

  // Readies the frame's stack to travel to `offset`, and returns the block to go to. The caller then adds exactly one
  // edge to it for each call, in the same order.
  Block* reach(uint32_t offset);

  // Makes the earliest waiting block the frame's and the builder's, with its stack. False if none is waiting.
  bool beginNext();
  void fillPhis();

 private:
  struct State {
    Block* block = nullptr;
    std::vector<EvaluationStack> arrivals;  // one for each edge, unless the stack is empty
    std::optional<size_t> depth;
    EvaluationStack phis;
  };

  Operand conform(const Operand& operand, const Operand* first, uint32_t offset, size_t depth);
  EvaluationStack joinArrivals(State& state, const IlBlock& block);

  Frame& frame_;
  const Regions& regions_;
  int32_t inheritedClause_;
  std::vector<State> states_;
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> waiting_;
};

}  // namespace cilbridge::jit
