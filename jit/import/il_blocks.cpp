#include "jit/import/il_blocks.h"

#include "jit/import/boxing.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

// ECMA-335 III.1.8.1.3, as leniently as .NET: a native int may stand for a managed pointer.
Kind joinOf(Kind a, Kind b) {
  if (a == b) return a;
  if (isFloat(a) != isFloat(b) || a == Kind::Ref || b == Kind::Ref)
    refuseIl("paths join with different types on the stack");
  return std::max(a, b);
}

}  // namespace

IlBlocks::IlBlocks(Frame& frame, const Regions& regions)
    : frame_(frame),
      regions_(regions),
      inheritedClause_(frame.context.builder.block->clause),
      states_(frame.scan.blocks.size()) {}

Operand IlBlocks::conform(const Operand& operand, const Operand* first, uint32_t offset, size_t depth) {
  Context& context = frame_.context;
  if (operand.isStruct() || (first != nullptr && first->isStruct())) {
    Operand same =
        first != nullptr && first->isStruct() ? owned(context, coerce(context, operand, *first->type)) : operand;
    if (first != nullptr && !first->isStruct()) refuseIl("paths join with different types on the stack");
    if (same.form == Operand::Form::Memory) same.values[0] = context.builder.reinterpret(same.value(), Kind::ByRef);
    return same;
  }
  auto& lessons = context.lessons.joinKinds;
  const auto lesson = lessons.find({&frame_.method, offset, depth});
  const Kind own = operand.value()->kind;
  const Kind kind = joinOf(own, first != nullptr          ? first->value()->kind
                                : lesson != lessons.end() ? lesson->second
                                                          : own);
  if (first != nullptr && kind != first->value()->kind) {
    lessons[{&frame_.method, offset, depth}] = kind;
    throw StartAgain();
  }
  return kind == own ? operand : Operand::scalar(coerce(context, operand.value(), kind));
}

Block* IlBlocks::reach(uint32_t offset) {
  Context& context = frame_.context;
  const size_t index = frame_.scan.blockAt(offset);
  State& state = states_[index];
  if (state.block == nullptr) {
    state.block = context.graph.newBlock(frame_.caller != nullptr ? inheritedClause_ : regions_.clauseAt(offset));
    state.depth = frame_.stack.size();
    waiting_.push(index);
  }
  if (state.depth != frame_.stack.size()) refuseIl("paths join with stacks of different depths");
  if (frame_.stack.empty()) return state.block;

  EvaluationStack arrival;
  for (Operand& operand : frame_.stack) {
    if (operand.boxOf != nullptr) operand = makeBox(context, operand);
    operand.isLiteral = false;  // or it would matter which paths have folded away
    const size_t depth = arrival.size();
    arrival.push_back(conform(operand, state.arrivals.empty() ? nullptr : &state.arrivals[0][depth], offset, depth));
  }
  state.arrivals.push_back(std::move(arrival));
  return state.block;
}

EvaluationStack IlBlocks::joinArrivals(State& state, const IlBlock& block) {
  // Without loops or handlers, blocks are begun after all of their predecessors. A copied loop test adds edges.
  const bool hasOneEdge = block.predecessorCount == 1 && !(frame_.scan.hasLoops && frame_.context.optimizes);
  const bool areAllKnown = hasOneEdge || (!frame_.scan.hasLoops && frame_.source.body().clauses.empty());
  if (areAllKnown && state.arrivals.size() == 1) return state.arrivals[0];

  Context& context = frame_.context;
  state.phis = state.arrivals[0];
  for (Operand& operand : state.phis) {
    if (!operand.isStruct()) operand = Operand::scalar(operand.value());
    for (size_t i = 0; i < operand.count; i++)
      operand.values[i] = context.graph.newPhi(state.block, operand.values[i]->kind, 0);
  }
  EvaluationStack stack = state.phis;
  // A struct that goes round a loop needs memory that the loop does not reuse. Twice, since they may swap places.
  for (int round = 0; block.isLoopHeader && round < 2; round++) {
    for (Operand& operand : stack) {
      operand.isBorrowed = operand.form == Operand::Form::Memory;
      operand = owned(context, operand);
    }
  }
  return stack;
}

bool IlBlocks::beginNext() {
  if (waiting_.empty()) return false;
  State& state = states_[waiting_.top()];
  frame_.block = &frame_.scan.blocks[waiting_.top()];
  waiting_.pop();
  frame_.context.builder.block = state.block;
  frame_.setPosition(frame_.block->start);
  frame_.stack = state.arrivals.empty() ? EvaluationStack() : joinArrivals(state, *frame_.block);
  return true;
}

void IlBlocks::fillPhis() {
  std::vector<Value*> inputs;
  for (const State& state : states_) {
    for (size_t depth = 0; depth < state.phis.size(); depth++) {
      for (size_t part = 0; part < state.phis[depth].count; part++) {
        inputs.clear();
        for (const EvaluationStack& arrival : state.arrivals) inputs.push_back(arrival[depth].values[part]);
        state.phis[depth].values[part]->operands = frame_.context.graph.keepAll<Value*>(inputs);
      }
    }
  }
}

}  // namespace cilbridge::jit
