#include "graph_fixture.h"

namespace cilbridge::jit {
namespace {

using testing::HasSubstr;
using testing::Optional;

using Folding = GraphTest;
using Checking = GraphTest;
using ControlFlow = GraphTest;

TEST_F(Folding, WrapsAtThirtyTwoBits) {
  EXPECT_TRUE(build.binaryWith(Op::Add, build.int32(INT32_MAX), 1)->isNumber(INT32_MIN));
  EXPECT_TRUE(build.binaryWith(Op::Shr, build.int32(-1), 33, Value::kUnsigned)->isNumber(INT32_MAX));
  EXPECT_TRUE(build.widen(build.int32(-1), true)->isNumber(UINT32_MAX));
}

TEST_F(Folding, LeavesADivisionThatTraps) {
  EXPECT_EQ(build.binaryWith(Op::Div, build.int32(INT32_MIN), -1)->op, Op::Div);
  EXPECT_EQ(build.binaryWith(Op::Rem, build.int32(1), 0)->op, Op::Rem);
}

TEST_F(Folding, DoesNotTakeAFloatToEqualItself) {
  Value* number = build.emit(Op::ToFloat, Kind::F64, {x});
  EXPECT_EQ(build.compare({Condition::Eq, number, number})->op, Op::Compare);
  EXPECT_TRUE(build.compare({Condition::Eq, x, x})->isNumber(1));
}

TEST_F(Folding, NegatesAFloatTestToItsUnorderedOpposite) {
  Value* number = build.emit(Op::ToFloat, Kind::F64, {x});
  Value* isLess = build.compare({Condition::Lt, number, graph.floatConstant(Kind::F64, 1)});
  EXPECT_EQ(build.compare(build.isZero(isLess))->condition, Condition::GeUn);
}

TEST_F(Folding, MovesArithmeticIntoAnAddress) {
  const Value* load = build.load(Storage::I4, build.indexed(object, x, 4, 16), 8);
  EXPECT_THAT(toText(*load), HasSubstr("Load.i4 [v0 + v1*4 + 24]"));
}

TEST_F(Checking, AcceptsALoop) {
  countedLoop(build.int32(0), x, 1, [](Value* /*counter*/) {});
  returnValue(x);
  EXPECT_EQ(findFlaw(graph), std::nullopt);
}

TEST_F(Checking, FindsAUseThatItsDefinitionDoesNotDominate) {
  Value* inside = nullptr;
  countedLoop(build.int32(0), x, 1, [&](Value* counter) { inside = build.binary(Op::Mul, counter, y); });
  returnValue(inside);
  EXPECT_THAT(findFlaw(graph), Optional(HasSubstr("does not dominate")));
}

TEST_F(Checking, FindsAnOperandOfTheWrongKind) {
  returnValue(build.binary(Op::Xor, x, build.widen(y, false)));
  EXPECT_THAT(findFlaw(graph), Optional(HasSubstr("wrong kind")));
}

TEST_F(Checking, FindsABlockWithNoTerminator) { EXPECT_THAT(findFlaw(graph), Optional(HasSubstr("terminator"))); }

TEST_F(ControlFlow, NestsLoops) {
  Block* innermost = nullptr;
  countedLoop(build.int32(0), x, 1,
              [&](Value* outer) { countedLoop(outer, y, 1, [&](Value* /*inner*/) { innermost = build.block; }); });
  const Value* result = returnValue(x);
  run({findDominators, findLoops});
  EXPECT_EQ(innermost->loop->depth, 2U);
  EXPECT_EQ(result->block->loop, nullptr);
  EXPECT_TRUE(dominates(innermost->loop->parent->header, result->block));
  EXPECT_FALSE(dominates(innermost->loop->header, result->block));
}

}  // namespace
}  // namespace cilbridge::jit
