#include <unordered_set>

#include "jit/ir/control_flow.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

bool isRepeatable(const Value& value) {
  if (value.op == Op::Load) return value.has(Value::kInvariant);
  if (value.op == Op::Reinterpret) return !isTraced(value.kind) && !isTraced(value.operand(0)->kind);
  return !value.is(kPlaced | kWrites | kTerminator);
}

struct ComputationHash {
  size_t operator()(const Value* value) const {
    constexpr size_t kMultiplier = 1000003;
    size_t hash = size_t(value->op) * kMultiplier + value->constant;
    for (const Value* operand : value->operands) {
      hash = hash * kMultiplier + (operand->isFloating() ? operand->constant : operand->id);
    }
    return hash;
  }
};

struct SameComputation {
  bool operator()(const Value* a, const Value* b) const {
    constexpr unsigned kMeaningfulFlags = Value::kUnsigned | Value::kElement;
    return a->op == b->op && a->kind == b->kind && a->condition == b->condition && a->storage == b->storage &&
           a->shift == b->shift && a->helper == b->helper && a->constant == b->constant &&
           ((a->flags ^ b->flags) & kMeaningfulFlags) == 0 &&
           std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(), isSame);
  }
};

}  // namespace

void numberValues(Graph& graph) {
  findDominators(graph);
  // In this order, a computation that does not dominate one block dominates no later one.
  std::vector<Block*> blocks(graph.blocks.size());
  for (Block* block : graph.blocks) blocks[block->dominatorNumber] = block;

  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_set<Value*, ComputationHash, SameComputation> known(&memory);
  for (Block* block : blocks) {
    for (Value* value : block->values) {
      for (Value*& operand : value->operands) operand = resolve(operand);
      if (!isRepeatable(*value)) continue;
      const auto [earlier, isNew] = known.insert(value);
      if (isNew) continue;
      if (dominates((*earlier)->block, block)) {
        value->replacement = *earlier;
      } else {
        known.erase(earlier);
        known.insert(value);
      }
    }
  }
  graph.applyReplacements();
}

}  // namespace cilbridge::jit
