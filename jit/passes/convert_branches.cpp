#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/folding.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

constexpr size_t kMostSelects = 2;

bool isEmptyArm(const Block* block) {
  return block->values.size() == 1 && block->terminator().op == Op::Jump && block->predecessors.size() == 1 &&
         !block->isCold;
}

Block* targetBeyond(Block* successor) { return isEmptyArm(successor) ? successor->successors[0] : successor; }

void convertIfWorthwhile(Builder& builder, Block& block) {
  const Value& branch = block.terminator();
  if (branch.op != Op::Branch || isFloat(branch.operand(0)->kind) || block.successors[0] == block.successors[1]) return;
  Block* join = targetBeyond(block.successors[0]);
  if (join != targetBeyond(block.successors[1])) return;

  const auto edgeOf = [&](size_t side) {
    return join->indexOfPredecessor(block.successors[side] == join ? &block : block.successors[side]);
  };
  const size_t ifSo = edgeOf(0);
  const size_t ifNot = edgeOf(1);
  std::vector<Value*> choosing;
  for (Value* phi : join->phis()) {
    if (isSame(phi->operand(ifSo), phi->operand(ifNot))) continue;
    // In a loop, a move that waits for its test can make every iteration wait for the one before.
    const bool areConstants = phi->operand(ifSo)->isNumber() && phi->operand(ifNot)->isNumber();
    if (livesInXmm(phi->kind) || (block.loop != nullptr && !areConstants) || choosing.size() == kMostSelects) return;
    choosing.push_back(phi);
  }

  Value* terminator = block.values.back();
  block.values.pop_back();
  builder.block = &block;
  for (Value* phi : choosing) {
    phi->operands[ifSo] = phi->operands[ifNot] =
        builder.select(testOf(branch), phi->operand(ifSo), phi->operand(ifNot));
  }
  block.values.push_back(terminator);
  Graph::keepOnlySuccessor(&block, 0);
}

}  // namespace

void convertBranches(Graph& graph) {
  findDominators(graph);
  findLoops(graph);
  Builder builder(graph);
  for (Block* block : graph.blocks) convertIfWorthwhile(builder, *block);
  orderBlocks(graph);
}

}  // namespace cilbridge::jit
