#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

std::vector<uint32_t> countUses(const Graph& graph) {
  std::vector<uint32_t> uses(graph.valueCount());
  for (const Block* block : graph.blocks) {
    for (const Value* value : block->values) {
      for (const Value* operand : value->operands) uses[operand->id]++;
    }
  }
  return uses;
}

bool onlyTestsItsPhi(const Block& block, const std::vector<uint32_t>& uses) {
  if (block.values.size() != 2) return false;
  const Value* phi = block.values[0];
  const Value& branch = block.terminator();
  return phi->op == Op::Phi && branch.op == Op::Branch && branch.operand(0) == phi && uses[phi->id] == 1 &&
         branch.operand(1)->isFloating() && block.successors[0]->phis().empty() && block.successors[1]->phis().empty();
}

}  // namespace

void threadJumps(Graph& graph) {
  const std::vector<uint32_t> uses = countUses(graph);
  Builder builder(graph);
  // Backwards, so that a test that moves into a block with a phi of its own moves on from there.
  for (auto next = graph.blocks.rbegin(); next != graph.blocks.rend(); ++next) {
    Block* block = *next;
    if (!onlyTestsItsPhi(*block, uses)) continue;
    const Value& branch = block->terminator();
    for (size_t i = block->predecessors.size(); i-- > 0;) {
      Block* predecessor = block->predecessors[i];
      if (predecessor->terminator().op != Op::Jump) continue;
      Value* tested = block->values[0]->operand(i);
      Graph::removePredecessor(block, predecessor);
      predecessor->successors.clear();
      predecessor->values.pop_back();
      builder.block = predecessor;
      builder.position = branch.position;
      builder.branch({branch.condition, tested, branch.operand(1)}, block->successors[0], block->successors[1]);
    }
  }
  orderBlocks(graph);
}

}  // namespace cilbridge::jit
