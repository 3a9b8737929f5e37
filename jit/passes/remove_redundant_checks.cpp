#include "jit/ir/control_flow.h"
#include "jit/ir/folding.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

// Keeps the pass linear in a method that tests one value thousands of times.
constexpr size_t kMaxFactsConsulted = 16;

// A test that holds in all that `block` dominates, once the walk has passed the place that made it.
struct Fact {
  Test test;
  const Block* block;
};

bool implies(Condition known, Condition wanted) {
  using enum Condition;
  switch (known) {
    case Eq: return wanted == Eq || wanted == Le || wanted == Ge || wanted == LeUn || wanted == GeUn;
    case Lt: return wanted == Lt || wanted == Le || wanted == Ne;
    case Gt: return wanted == Gt || wanted == Ge || wanted == Ne;
    case LtUn: return wanted == LtUn || wanted == LeUn || wanted == Ne;
    case GtUn: return wanted == GtUn || wanted == GeUn || wanted == Ne;
    default: return wanted == known;
  }
}

// Where a loop that tests at its start goes on.
const Block* blockWhereBelowSomething(const Value& phi) {
  const Value& branch = phi.block->terminator();
  if (branch.op != Op::Branch || branch.operand(0) != &phi) return nullptr;
  if (branch.condition != Condition::Lt && branch.condition != Condition::Ge) return nullptr;
  const Block* body = phi.block->successors[branch.condition == Condition::Lt ? 0 : 1];
  return body->predecessors.size() == 1 ? body : nullptr;
}

// A counter that starts at zero or above, and goes up by one only where it is below something, never wraps.
bool isCountingUp(const Value& phi, const Block* whereBelow) {
  return std::all_of(phi.operands.begin(), phi.operands.end(), [&](const Value* input) {
    const bool isIncrement = input->op == Op::Add && input->operand(0) == &phi && input->operand(1)->isNumber(1);
    return isNonNegative(input) || (isIncrement && whereBelow != nullptr && dominates(whereBelow, input->block));
  });
}

// What a branch tells about the edge that leads from it to `block`.
std::optional<Test> testOnEdge(const Block* predecessor, const Block* block) {
  if (predecessor->terminator().op != Op::Branch || predecessor->successors[0] == predecessor->successors[1]) return {};
  Test test = testOf(predecessor->terminator());
  if (predecessor->successors[0] != block) test.condition = negate(test.condition, test.a->kind);
  return test;
}

// The bound that an edge's input to a phi has been found to be below.
Value* boundOnEdge(const Value& phi, size_t edge) {
  const std::optional<Test> test = testOnEdge(phi.block->predecessors[edge], phi.block);
  if (!test) return nullptr;
  if (test->condition == Condition::Lt && isSame(test->a, phi.operand(edge))) return test->b;
  return test->condition == Condition::Gt && isSame(test->b, phi.operand(edge)) ? test->a : nullptr;
}

// In a loop that tests at its end, the counter is below the bound on every way in.
Value* boundOnAllEdges(const Value& phi) {
  Value* bound = nullptr;
  for (size_t edge = 0; edge < phi.operands.size() && bound == nullptr; edge++) bound = boundOnEdge(phi, edge);
  // A bound made in the block that the phi starts, or after it, is the last iteration's.
  if (bound == nullptr || (!bound->isFloating() && dominates(phi.block, bound->block))) return nullptr;
  for (size_t edge = 0; edge < phi.operands.size(); edge++) {
    const Value* own = boundOnEdge(phi, edge);
    Test isBelow{Condition::Lt, phi.operand(edge), bound};
    if (!(own != nullptr && isSame(own, bound)) && decide(isBelow) != true) return nullptr;
  }
  return bound;
}

class Prover {
 public:
  explicit Prover(Graph& graph) : graph_(graph), facts_(graph.valueCount()) {}

  void run() {
    for (Block* block : graph_.blocks) {
      block_ = block;
      learnFromBranch();
      for (Value* phi : block->phis()) learnFromPhi(*phi);
      std::erase_if(block->values, [&](Value* value) { return visit(*value); });
      decideBranch();
    }
    for (const auto& [block, taken] : decided_) Graph::keepOnlySuccessor(block, taken);
  }

 private:
  void learn(Test test) {
    if (isFloat(test.a->kind)) return;
    if (!test.a->isFloating()) facts_[test.a->id].push_back({test, block_});
    if (!test.b->isFloating()) facts_[test.b->id].push_back({{mirror(test.condition), test.b, test.a}, block_});
  }

  void learnFromBranch() {
    if (block_->predecessors.size() != 1) return;
    if (const std::optional<Test> test = testOnEdge(block_->predecessors[0], block_)) learn(*test);
  }

  void learnFromPhi(Value& phi) {
    if (!isInteger(phi.kind)) return;
    Value* bound = boundOnAllEdges(phi);
    if (bound != nullptr) learn({Condition::Lt, &phi, bound});
    if (isCountingUp(phi, bound != nullptr ? block_ : blockWhereBelowSomething(phi))) phi.flags |= Value::kNonNegative;
  }

  template <class Predicate>
  bool anyFactAbout(const Value* value, Predicate predicate) const {
    if (value->isFloating()) return false;
    const std::span<const Fact> facts = facts_[value->id];
    const auto recent = facts.last(std::min(facts.size(), kMaxFactsConsulted));
    return std::any_of(recent.begin(), recent.end(),
                       [&](const Fact& fact) { return dominates(fact.block, block_) && predicate(fact.test); });
  }

  bool knowsNonNegative(const Value* value) const {
    return isNonNegative(value) || anyFactAbout(value, [](const Test& fact) {
             using enum Condition;
             const Condition known = fact.condition;
             return (known == Ge || known == Gt || known == LtUn || known == LeUn) && isNonNegative(fact.b);
           });
  }

  // a > 7 gives a > 3, as when an array's elements are read from the last to the first.
  static bool impliesByConstants(const Test& fact, const Test& wanted) {
    if (!fact.b->isNumber() || !wanted.b->isNumber() || wanted.b->constant < 0) return false;
    const bool isAbove = fact.condition == Condition::Gt || fact.condition == Condition::GtUn;
    const bool isAtLeast =
        fact.condition == Condition::Ge || fact.condition == Condition::GeUn || fact.condition == Condition::Eq;
    return wanted.condition == Condition::GtUn && ((isAbove && fact.b->constant >= wanted.b->constant) ||
                                                   (isAtLeast && fact.b->constant > wanted.b->constant));
  }

  bool knows(const Test& wanted) const {
    if (isFloat(wanted.a->kind)) return false;
    if (wanted.condition == Condition::Ne && wanted.b->isNumber(0) && knowsNonNull(wanted.a)) return true;
    return anyFactAbout(wanted.a, [&](const Test& fact) {
      if (!isSame(fact.b, wanted.b)) return impliesByConstants(fact, wanted);
      if (implies(fact.condition, wanted.condition)) return true;
      return fact.condition == Condition::Lt && wanted.condition == Condition::LtUn && knowsNonNegative(wanted.a);
    });
  }

  bool knowsNonNull(const Value* value) const {
    if (isNonNull(value)) return true;
    if (value->op == Op::Address && !value->isIndexed() && value->constant >= 0 && knowsNonNull(value->base()))
      return true;
    return anyFactAbout(value,
                        [](const Test& fact) { return fact.b->isNumber(0) && implies(fact.condition, Condition::Ne); });
  }

  // Returns whether the instruction is redundant.
  bool visit(Value& value) {
    if (value.op == Op::Check) {
      if (knows(testOf(value))) return true;
      learn(testOf(value));
    } else if (value.op == Op::Widen && knowsNonNegative(value.operand(0))) {
      value.flags |= Value::kUnsigned;
    } else if (checksForNull(value)) {
      Value* pointer = value.operand(0);
      if (knowsNonNull(pointer)) {
        value.flags |= Value::kCannotFault;
        return value.op == Op::NullCheck;
      }
      if (!value.has(Value::kCannotFault)) learn({Condition::Ne, pointer, zero_});
    }
    return false;
  }

  void decideBranch() {
    if (block_->terminator().op != Op::Branch) return;
    const Test test = testOf(block_->terminator());
    if (knows(test)) {
      decided_.emplace_back(block_, 0);
    } else if (knows({negate(test.condition, test.a->kind), test.a, test.b})) {
      decided_.emplace_back(block_, 1);
    }
  }

  Graph& graph_;
  std::vector<std::vector<Fact>> facts_;  // by the first operand
  Value* zero_ = graph_.constant(Kind::I64, 0);
  Block* block_ = nullptr;
  std::vector<std::pair<Block*, size_t>> decided_;
};

}  // namespace

void removeRedundantChecks(Graph& graph) {
  findDominators(graph);
  Prover(graph).run();
  orderBlocks(graph);
}

}  // namespace cilbridge::jit
