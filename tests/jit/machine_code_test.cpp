#include "jit/x64/machine_code.h"

#include "graph_fixture.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class CodeGeneration : public GraphTest {
 protected:
  void call() {
    Value* instruction = build.make(Op::Call, Kind::Void, {build.int64(INT32_MAX)});
    instruction->plan = graph.keep(CallPlan{});
    build.append(instruction);
  }

  MachineCode generate(bool wantsListing = false) {
    run({removeDeadCode});
    layOutBlocks(graph);
    return generateCode(graph, wantsListing);
  }

  void keepAcrossCall(int64_t count) {
    std::vector<Value*> fields(count);
    for (int64_t i = 0; i < count; i++) fields[i] = build.load(Storage::I8, object, 8 * i);
    call();
    for (Value* field : fields) build.emit(Op::KeepAlive, Kind::Void, {field});
    returnValue(x);
  }
};

TEST_F(CodeGeneration, AReferenceThatOutlivesACallIsReportedInTheFrame) {
  call();
  returnValue(object);
  const MachineCode code = generate();
  ASSERT_THAT(code.description->safepoints, SizeIs(1));
  EXPECT_EQ(code.description->safepoints[0].referenceRegisters, 0);
  ASSERT_THAT(code.description->safepointRoots, SizeIs(1));
  EXPECT_EQ(code.description->safepointRoots[0].kind, vm::RootKind::Reference);
}

TEST_F(CodeGeneration, ADeadReferenceIsNotReported) {
  Value* field = build.load(Storage::I4, object, 8);
  call();
  returnValue(field);
  EXPECT_THAT(generate().description->safepointRoots, IsEmpty());
}

TEST_F(CodeGeneration, APollReportsReferencesInTheirRegisters) {
  build.emit(Op::Poll, Kind::Void, {});
  returnValue(object);
  const MachineCode code = generate();
  ASSERT_THAT(code.description->safepoints, SizeIs(1));
  EXPECT_EQ(code.description->safepoints[0].referenceRegisters, 1U << unsigned(Register::Rdi));
}

TEST_F(CodeGeneration, ASymbolsAddressIsLeftToARelocation) {
  const int subject = 0;
  returnValue(graph.symbol(Kind::I64, {Symbol::Role::Static, &subject}, &subject));
  const MachineCode code = generate();
  ASSERT_THAT(code.relocations, SizeIs(1));
  EXPECT_EQ(code.relocations[0].symbol.subject, &subject);
  const auto field = code.bytes.begin() + code.relocations[0].offset;
  EXPECT_THAT(std::vector(field, field + sizeof(void*)), testing::Each(0));
}

TEST_F(CodeGeneration, AFrameUnderAPageIsNotProbed) {
  keepAcrossCall(500);
  EXPECT_THAT(generate(true).listing, Not(HasSubstr("test [rsp]")));
}

TEST_F(CodeGeneration, AFrameThatSpillsTakePastAPageIsProbed) {
  keepAcrossCall(520);
  EXPECT_THAT(generate(true).listing, HasSubstr("test [rsp]"));
}

TEST_F(CodeGeneration, ALoopWithRegistersToSpareSpillsNothing) {
  countedLoop(build.int32(0), x, 1, [&](Value* i) { build.store(Storage::I4, object, 8, i); });
  returnValue(y);
  run({findDominators, findLoops});
  EXPECT_THAT(generate(true).listing, Not(HasSubstr("ptr [rbp")));
}

TEST_F(CodeGeneration, UpperHalvesAreClearedBeforeACall) {
  graph.features.hasVectors = true;
  Value* vector = build.load(Storage::V256, object, 8);
  call();
  build.store(Storage::V256, object, 40, vector);
  returnValue(x);
  EXPECT_THAT(generate(true).listing, testing::ContainsRegex("vmovups ymmword ptr .rbp.*vzeroupper.*call rax"));
}

}  // namespace
}  // namespace cilbridge::jit
