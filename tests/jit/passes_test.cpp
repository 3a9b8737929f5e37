#include "jit/passes/passes.h"

#include "graph_fixture.h"

namespace cilbridge::jit {
namespace {

class Passes : public GraphTest {
 protected:
  Value* length() { return build.load(Storage::I4, object, 8, Value::kInvariant | Value::kNonNegative); }

  void checkedLoop(Value* first, int32_t step) {
    Value* limit = length();
    countedLoop(first, limit, step, [&](Value* i) {
      build.check({Condition::LtUn, i, limit}, vm::Fault::IndexOutOfRange);
    });
    returnValue(x);
    run({removeRedundantChecks});
  }

  Value* allocate() {
    Value* fresh = build.emit(Op::New, Kind::Ref, {build.int64(8)});
    fresh->constant = 24;
    return fresh;
  }
};

TEST_F(Passes, PromotionGivesALoopVariableAPhi) {
  Value* sum = newVariable();
  countedLoop(build.int32(0), x, 1, [&](Value* i) {
    build.store(Storage::I4, sum, 0, build.binary(Op::Add, build.load(Storage::I4, sum), i));
  });
  const Value* result = returnValue(build.load(Storage::I4, sum));
  run({promoteSlots, simplify});
  EXPECT_EQ(count(Op::Load) + count(Op::Store), 0U);
  EXPECT_EQ(result->operand(0)->op, Op::Phi);
}

TEST_F(Passes, PromotionLeavesASlotWhoseAddressEscapes) {
  Value* variable = newVariable();
  build.store(Storage::ByRef, object, 8, variable);
  returnValue(build.load(Storage::I4, variable));
  run({promoteSlots});
  EXPECT_EQ(count(Op::Load), 1U);
}

TEST_F(Passes, PromotionLeavesASlotThatIsReadInOtherPiecesThanItIsWritten) {
  Value* variable = newVariable();
  build.store(Storage::I4, variable, 0, x);
  returnValue(build.load(Storage::U1, variable, 1));
  run({promoteSlots});
  EXPECT_EQ(count(Op::Load), 1U);
}

TEST_F(Passes, PromotionKeepsTheStoresThatAHandlerNeeds) {
  Value* variable = newVariable();
  build.store(Storage::I4, variable, 0, x);
  const Value* normal = returnValue(build.load(Storage::I4, variable));
  build.block = graph.newBlock(vm::kUnprotected);
  graph.handlers.push_back({.kind = vm::HandlerClause::Kind::Catch, .landing = build.block});
  const Value* handled = returnValue(build.load(Storage::I4, variable));
  run({promoteSlots});
  EXPECT_EQ(normal->operand(0), x);
  EXPECT_EQ(count(Op::Store), 1U);
  EXPECT_EQ(handled->operand(0)->op, Op::Load);
}

TEST_F(Passes, ACounterFromZeroNeedsNoRangeCheck) {
  checkedLoop(build.int32(0), 1);
  EXPECT_EQ(count(Op::Check), 0U);
}

TEST_F(Passes, ACounterThatMayStartBelowZeroKeepsItsRangeCheck) {
  checkedLoop(x, 1);
  EXPECT_EQ(count(Op::Check), 1U);
}

TEST_F(Passes, ACounterThatMayWrapKeepsItsRangeCheck) {
  checkedLoop(build.int32(0), 2);
  EXPECT_EQ(count(Op::Check), 1U);
}

TEST_F(Passes, EqualComputationsBecomeOne) {
  returnValue(build.binary(Op::Add, build.binary(Op::Mul, x, length()), build.binary(Op::Mul, x, length())));
  run({numberValues});
  EXPECT_EQ(count(Op::Mul), 1U);
  EXPECT_EQ(count(Op::Load), 1U);
}

TEST_F(Passes, ALoadIsAnsweredAcrossAStoreToAnotherField) {
  build.store(Storage::I4, object, 8, x);
  build.store(Storage::I4, object, 12, y);
  const Value* result = returnValue(build.load(Storage::I4, object, 8));
  run({forwardLoads});
  EXPECT_EQ(result->operand(0), x);
}

TEST_F(Passes, ALoadIsRepeatedAfterAStoreThroughAnUnknownPointer) {
  Value* pointer = build.load(Storage::ByRef, object, 16);
  build.store(Storage::I4, object, 8, x);
  build.store(Storage::I4, pointer, 0, y);
  const Value* result = returnValue(build.load(Storage::I4, object, 8));
  run({forwardLoads});
  EXPECT_EQ(result->operand(0)->op, Op::Load);
}

TEST_F(Passes, AnInvariantProductLeavesItsLoopButADivisionStays) {
  Value* product = nullptr;
  Value* quotient = nullptr;
  countedLoop(build.int32(0), x, 1, [&](Value* /*i*/) {
    product = build.binary(Op::Mul, x, y);
    quotient = build.binary(Op::Div, product, y);
  });
  returnValue(x);
  run({hoistInvariants});
  EXPECT_EQ(product->block, graph.entry);
  EXPECT_NE(quotient->block->loop, nullptr);
}

TEST_F(Passes, AnObjectThatDoesNotEscapeIsNotAllocated) {
  Value* fresh = allocate();
  build.store(Storage::I4, fresh, 8, x);
  const Value* result = returnValue(build.load(Storage::I4, fresh, 8));
  run({replaceAllocations, promoteSlots});
  EXPECT_EQ(count(Op::New), 0U);
  EXPECT_EQ(result->operand(0), x);
}

TEST_F(Passes, AnObjectThatIsStoredIsAllocated) {
  build.store(Storage::Reference, object, 8, allocate());
  returnValue(x);
  run({replaceAllocations});
  EXPECT_EQ(count(Op::New), 1U);
}

TEST_F(Passes, ABarrierOnAFreshObjectGoesOnlyBeforeTheNextSafepoint) {
  Value* fresh = allocate();
  build.markCard(fresh, 8, object);
  build.ask(vm::Helper::Poll, Kind::Void, x);
  build.markCard(fresh, 8, object);
  returnValue(fresh);
  run({removeImpliedWork});
  EXPECT_EQ(count(Op::MarkCard), 1U);
}

TEST_F(Passes, APollStaysOnlyInALoopThatMakesNoNativeCall) {
  const auto poll = [&] { build.emit(Op::Poll, Kind::Void, {}); };
  countedLoop(build.int32(0), x, 1, [&](Value* /*counter*/) { poll(); });
  Block* const kept = build.block->predecessors[0]->successors[0];
  poll();
  countedLoop(build.int32(0), y, 1, [&](Value* /*counter*/) {
    poll();
    Value* call = build.make(Op::Call, Kind::Void, {build.int64(1)});
    call->plan = graph.keep(CallPlan{.convention = types::Convention::Unmanaged});
    build.append(call);
  });
  returnValue(x);
  run({removeImpliedWork});
  EXPECT_EQ(count(Op::Poll), 1U);
  EXPECT_EQ(kept->values.front()->op, Op::Poll);
}

TEST_F(Passes, DivisionByAConstantNeedsNoDivision) {
  returnValue(build.binaryWith(Op::Rem, x, 7));
  run({reduceDivisions});
  EXPECT_EQ(count(Op::Rem) + count(Op::Div), 0U);
}

TEST_F(Passes, AChoiceBetweenValuesNeedsNoBranch) {
  Block* arm = build.newBlock();
  Block* join = build.newBlock();
  build.branch({Condition::Lt, x, y}, arm, join);
  build.block = arm;
  build.jump(join);
  build.block = join;
  Value* chosen = graph.newPhi(join, Kind::I32, 2);
  chosen->operands[0] = y;
  chosen->operands[1] = x;
  const Value* result = returnValue(chosen);
  run({convertBranches, simplify});
  EXPECT_EQ(graph.blocks.size(), 1U);
  EXPECT_THAT(toText(*result->operand(0)), testing::HasSubstr("Select.lt v1 v2 v1 v2"));
}

}  // namespace
}  // namespace cilbridge::jit
