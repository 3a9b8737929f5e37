#include "jit/ir/checker.h"

#include <fmt/core.h>

#include <map>

#include "jit/ir/control_flow.h"
#include "jit/ir/printer.h"

namespace cilbridge::jit {

namespace {

bool isPointerSized(const Value* value) { return value->kind == Kind::I64 || isTraced(value->kind); }

bool areComparable(const Value* a, const Value* b) {
  return a->kind == b->kind || (isPointerSized(a) && isPointerSized(b));
}

bool hasRightKinds(const Value& value) {
  if (value.hasAddress() && !(isPointerSized(value.base()) && isInteger(value.index()->kind))) return false;
  switch (value.op) {
    case Op::Phi:
      return std::all_of(value.operands.begin(), value.operands.end(),
                         [&](const Value* operand) { return operand->kind == value.kind; });
    case Op::Add:
    case Op::Sub: return areComparable(value.operand(0), value.operand(1)) && areComparable(&value, value.operand(0));
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::CheckedMul: return value.operand(0)->kind == value.kind && value.operand(1)->kind == value.kind;
    case Op::Shl:
    case Op::Shr:
    case Op::RotateLeft: return value.operand(0)->kind == value.kind && value.operand(1)->kind == Kind::I32;
    case Op::Narrow:
    case Op::Widen:
    case Op::Switch: return value.operand(0)->kind == Kind::I32;
    case Op::Truncate: return value.operand(0)->kind == Kind::I64;
    case Op::ToInteger: return isFloat(value.operand(0)->kind);
    case Op::Reinterpret:
      if (isVector(value.kind) || isVector(value.operand(0)->kind)) {
        return livesInXmm(value.kind) && livesInXmm(value.operand(0)->kind);
      }
      return isWide(value.kind) == isWide(value.operand(0)->kind);
    case Op::Compare:
    case Op::Select:
    case Op::Check:
    case Op::Branch: return areComparable(value.operand(0), value.operand(1)) && !isVector(value.operand(0)->kind);
    case Op::Load: return value.kind == kindOf(value.storage);
    case Op::Store: return value.stored()->kind == kindOf(value.storage);
    case Op::NullCheck: return isPointerSized(value.operand(0));
    default: return true;
  }
}

bool hasRightSuccessors(const Block& block) {
  switch (block.terminator().op) {
    case Op::Jump: return block.successors.size() == 1;
    case Op::Branch: return block.successors.size() == 2;
    case Op::Switch: return !block.successors.empty();
    default: return block.successors.empty();
  }
}

class Checker {
 public:
  explicit Checker(Graph& graph) : graph_(graph), indexInBlock_(graph.valueCount(), kAbsent) {}

  std::optional<std::string> run() {
    orderBlocks(graph_);
    if (!areEdgesMutual()) return "an edge is known at one end only";
    for (const Block* root : graph_.roots()) {
      if (!root->predecessors.empty()) return fmt::format("root b{} has a predecessor", root->id);
    }
    findDominators(graph_);
    for (const Block* block : graph_.blocks) {
      for (size_t i = 0; i < block->values.size(); i++) indexInBlock_[block->values[i]->id] = i;
    }
    for (const Block* block : graph_.blocks) {
      if (block->values.empty()) return fmt::format("b{} is empty", block->id);
      for (size_t i = 0; i < block->values.size(); i++) {
        const char* flaw = flawAt(*block, i);
        if (flaw != nullptr) return fmt::format("b{}: {}: {}", block->id, toText(*block->values[i]), flaw);
      }
    }
    return {};
  }

 private:
  static constexpr size_t kAbsent = SIZE_MAX;

  bool areEdgesMutual() const {
    std::map<std::pair<const Block*, const Block*>, int> balance;
    for (const Block* block : graph_.blocks) {
      for (const Block* successor : block->successors) balance[{block, successor}]++;
      for (const Block* predecessor : block->predecessors) balance[{predecessor, block}]--;
    }
    return std::all_of(balance.begin(), balance.end(), [](const auto& edge) { return edge.second == 0; });
  }

  bool isAvailable(const Value* operand, const Block* block, size_t index) const {
    if (operand->isFloating()) return true;
    if (operand->kind == Kind::Void || indexInBlock_[operand->id] == kAbsent) return false;
    return operand->block == block ? indexInBlock_[operand->id] < index : dominates(operand->block, block);
  }

  const char* flawAt(const Block& block, size_t index) const {
    const Value& value = *block.values[index];
    const Value* previous = index > 0 ? block.values[index - 1] : nullptr;
    if (value.block != &block || value.isFloating()) return "does not belong to this block";
    if (value.is(kTerminator) != (index + 1 == block.values.size())) return "a block ends with its one terminator";
    if (value.is(kTerminator) && !hasRightSuccessors(block)) return "wrong number of successors";
    if (value.op == Op::Phi) {
      if (previous != nullptr && previous->op != Op::Phi) return "a phi after another instruction";
      if (value.operands.size() != block.predecessors.size()) return "not one operand for each predecessor";
    }
    if (value.op == Op::Incoming && !(previous != nullptr ? previous->op == Op::Incoming || previous->op == Op::Call
                                                          : block.predecessors.empty())) {
      return "its register may have been overwritten";
    }
    for (size_t i = 0; i < value.operands.size(); i++) {
      const bool isPhi = value.op == Op::Phi;
      if (!isAvailable(value.operand(i), isPhi ? block.predecessors[i] : &block, isPhi ? kAbsent : index)) {
        return "an operand's definition does not dominate it";
      }
    }
    return hasRightKinds(value) ? nullptr : "an operand has the wrong kind";
  }

  Graph& graph_;
  std::vector<size_t> indexInBlock_;
};

}  // namespace

std::optional<std::string> findFlaw(Graph& graph) { return Checker(graph).run(); }

}  // namespace cilbridge::jit
