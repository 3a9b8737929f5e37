#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/folding.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

// The one value that a phi can have, if there is only one.
Value* soleInputOf(const Value& phi) {
  Value* sole = nullptr;
  for (Value* operand : phi.operands) {
    Value* input = resolve(operand);
    if (input == &phi) continue;
    if (sole != nullptr && !isSame(sole, input)) return nullptr;
    sole = input;
  }
  return sole;
}

void removeRedundantPhis(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Block* block : graph.blocks) {
      for (Value* phi : block->phis()) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = soleInputOf(*phi);
        changed |= phi->replacement != nullptr;
      }
    }
  }
  graph.applyReplacements();
}

void foldAgain(Graph& graph) {
  Builder builder(graph);
  std::vector<Value*> old;
  for (Block* block : graph.blocks) {
    old.assign(block->values.begin(), block->values.end());
    block->values.clear();
    builder.block = block;
    for (Value* value : old) {
      for (Value*& operand : value->operands) operand = resolve(operand);
      builder.position = value->position;
      if (Value* folded = builder.append(value); folded != value) value->replacement = folded;
    }
  }
  graph.applyReplacements();
}

std::optional<size_t> certainSuccessorOf(const Block& block) {
  const Value& terminator = block.terminator();
  if (terminator.op == Op::Switch && terminator.operand(0)->isNumber()) {
    return std::min<size_t>(uint32_t(terminator.operand(0)->constant), block.successors.size() - 1);
  }
  if (terminator.op != Op::Branch) return {};
  Test test = testOf(terminator);
  const std::optional<bool> outcome = decide(test);
  return outcome ? std::optional<size_t>(*outcome ? 0 : 1) : std::nullopt;
}

bool foldBranches(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    if (const std::optional<size_t> taken = certainSuccessorOf(*block)) {
      Graph::keepOnlySuccessor(block, *taken);
      changed = true;
    }
  }
  return changed;
}

bool canAbsorbSuccessor(const Block& block) {
  if (block.values.empty() || block.terminator().op != Op::Jump) return false;
  const Block* next = block.successors[0];
  return next->predecessors.size() == 1 && next->clause == block.clause && next->isCold == block.isCold;
}

void joinStraightRuns(Graph& graph) {
  for (Block* block : graph.blocks) {
    while (canAbsorbSuccessor(*block)) {
      Block* next = block->successors[0];
      block->values.pop_back();
      for (Value* value : next->values) {
        value->block = block;
        block->values.push_back(value);
      }
      block->successors = next->successors;
      for (Block* successor : block->successors) successor->predecessors[successor->indexOfPredecessor(next)] = block;
      next->values.clear();
      next->successors.clear();
    }
  }
}

}  // namespace

void simplify(Graph& graph) {
  // A round can decide further branches, but seldom more than twice.
  constexpr int kMaxRounds = 4;
  removeRedundantPhis(graph);
  for (int round = 0; round < kMaxRounds; round++) {
    foldAgain(graph);
    if (!foldBranches(graph)) break;
    orderBlocks(graph);
    removeRedundantPhis(graph);
  }
  joinStraightRuns(graph);
  orderBlocks(graph);
}

}  // namespace cilbridge::jit
