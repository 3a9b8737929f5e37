#include <array>
#include <cstring>
#include <fstream>
#include <string>

#include "fixture.h"
#include "runtime/vm/calling_convention.h"
#include "runtime/vm/code_heap.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::vm {
namespace {

using metadata::Opcode;
using CallingConvention = VmTest;
using StubBuilding = VmTest;
using Code = VmTest;

TEST_F(CallingConvention, EachKindTakesItsOwnRegisters) {
  const std::array parameters = {&core(CoreType::Double), &core(CoreType::Int32), &core(CoreType::Single)};
  const CallLayout layout = layOutCall(&core(CoreType::Object), parameters);
  ASSERT_EQ(layout.parts.size(), 4U);
  EXPECT_EQ(layout.parts[0].reg, Register::Rdi);
  EXPECT_EQ(layout.parts[1].reg, xmmRegister(0));
  EXPECT_EQ(layout.parts[2].reg, Register::Rsi);
  EXPECT_EQ(layout.parts[3].reg, xmmRegister(1));
  EXPECT_EQ(layout.stackSize, 0U);
}

TEST_F(CallingConvention, AStructSplitsBetweenTheLastRegisterAndTheStack) {
  std::vector<types::Type*> parameters(kIntegerArguments.size() - 1, &core(CoreType::Int64));
  parameters.push_back(&system("Span`1").instantiate(std::array{&core(CoreType::Byte)}));
  const CallLayout layout = layOutCall(nullptr, parameters);
  ASSERT_EQ(layout.parts.size(), 7U);
  EXPECT_EQ(layout.parts[5].reg, Register::R9);
  EXPECT_EQ(layout.parts[5].part.storage, types::Storage::ByRef);
  EXPECT_EQ(layout.parts[6].reg, Register::None);
  EXPECT_EQ(layout.parts[6].argument, 5U);
  EXPECT_EQ(layout.stackSize, 16U);
}

TEST_F(CallingConvention, ALargeStructIsCopiedOntoTheStack) {
  const CallLayout layout = layOutCall(nullptr, std::array{&system("Guid"), &system("Guid"), &core(CoreType::Int32)});
  ASSERT_EQ(layout.parts.size(), 3U);
  EXPECT_EQ(layout.parts[1].part.storage, types::Storage::Struct);
  EXPECT_EQ(layout.parts[1].stackOffset, 16U);
  EXPECT_EQ(layout.parts[2].reg, Register::Rdi);
  EXPECT_EQ(layout.stackSize, 32U);
}

std::vector<metadata::Instruction> decodeAll(const IlSource& source) {
  std::vector<metadata::Instruction> instructions;
  for (uint32_t offset = 0; offset < source.body().code.size(); offset = instructions.back().next) {
    instructions.push_back(metadata::decodeInstruction(source.body().code, offset));
  }
  return instructions;
}

TEST_F(StubBuilding, BranchesReachTheirLabels) {
  IlBuilder il(thread);
  const std::array labels = {il.makeLabel(), il.makeLabel()};
  il.bind(labels[0]).loadArgument(0).emitSwitch(labels).emit(Opcode::Br, labels[0]).bind(labels[1]).emit(Opcode::Ret);
  const auto source = il.finish();
  const auto code = decodeAll(*source);
  ASSERT_EQ(code.size(), 4U);
  EXPECT_EQ(code[1].switchTarget(0), 0U);
  EXPECT_EQ(code[1].switchTarget(1), code[3].offset);
  EXPECT_EQ(code[2].integer, 0);
}

TEST_F(StubBuilding, InnerClausesComeFirst) {
  IlBuilder il(thread);
  il.beginTry().beginTry().beginFault().endTry();
  const auto source = il.beginFinally().endTry().emit(Opcode::Ret).finish();
  const auto& clauses = source->body().clauses;
  ASSERT_EQ(clauses.size(), 2U);
  EXPECT_EQ(clauses[0].kind, metadata::ExceptionClause::Kind::Fault);
  EXPECT_EQ(clauses[1].kind, metadata::ExceptionClause::Kind::Finally);
  EXPECT_GT(clauses[1].tryLength, clauses[0].handlerOffset + clauses[0].handlerLength);
  EXPECT_EQ(metadata::decodeInstruction(source->body().code, clauses[1].handlerOffset).opcode, Opcode::Endfinally);
}

double scaledLength(Thread& /*thread*/, gc::Object* string, int32_t scale) {
  return static_cast<double>(string->length()) * scale;
}

TEST_F(StubBuilding, ARuntimeCallTakesItsSignatureFromTheFunction) {
  IlBuilder il(thread);
  const auto source = il.loadString("four").loadInt32(2).callRuntime<&scaledLength>().emit(Opcode::Ret).finish();
  const auto code = decodeAll(*source);
  const types::Signature& signature = source->resolveSignature(code[4].token);
  EXPECT_EQ(signature.convention, types::Convention::Runtime);
  EXPECT_EQ(signature.returnType, &core(CoreType::Double));
  ASSERT_EQ(signature.parameters.size(), 2U);
  EXPECT_EQ(signature.parameters[0], &core(CoreType::Object));
  auto* function = reinterpret_cast<double (*)(gc::Object*, int32_t)>(code[2].integer);  // NOLINT(*-int-to-ptr)
  EXPECT_EQ(function(source->resolveString(thread, code[0].token), 2), 8.0);
}

TEST_F(StubBuilding, OnlyTheAddressOfDataTiesAStubToItsProcess) {
  EXPECT_EQ(IlBuilder(thread).loadInt64(1).callRuntime<&scaledLength>().finish()->origin(), IlSource::Origin::Stub);
  EXPECT_EQ(IlBuilder(thread).loadPointer(&thread).finish()->origin(), IlSource::Origin::Process);
}

TEST_F(StubBuilding, TheRuntimeSuppliesADelegatesMethods) {
  for (types::Method* method : system("Action").methods()) {
    if (method->name() == "Invoke") continue;  // the compiler's own
    EXPECT_FALSE(decodeAll(ilSourceOf(thread, *method)).empty()) << method->name();
  }
}

int firstCallResult() { return 1; }

TEST_F(Code, AnEntryGoesToTheFirstCallTargetUntilItIsRedirected) {
  CodeHeap heap(reinterpret_cast<const void*>(&firstCallResult));
  types::Method& method = *core(CoreType::Object).findMethod("ToString");
  const std::byte* entry = heap.makeEntry(method);
  const auto run = [](const void* code) { return reinterpret_cast<int (*)(int)>(const_cast<void*>(code))(100); };
  EXPECT_EQ(run(entry), 1);

  constexpr std::array<uint8_t, 3> kReturnFirstArgument = {0x89, 0xF8, 0xC3};
  const CodeSpace space = heap.allocate(kReturnFirstArgument.size());
  std::memcpy(space.writable, kReturnFirstArgument.data(), kReturnFirstArgument.size());
  heap.redirect(entry, space.executable);
  EXPECT_EQ(run(entry), 100);
  EXPECT_EQ(run(CodeHeap::unboxingEntry(entry)), 108);
  EXPECT_EQ(heap.methodOfEntry(CodeHeap::unboxingEntry(entry)), &method);
  EXPECT_EQ(heap.methodOfEntry(entry + 1), nullptr);
  EXPECT_EQ(heap.methodOfEntry(space.executable), nullptr);
}

TEST_F(Code, EveryAddressInAMethodFindsIt) {
  CodeHeap heap(nullptr);
  const CompiledMethod code{.code = heap.allocate(65).executable, .size = 65};
  const std::byte* unpublished = heap.allocate(1).executable;
  heap.publish(code);
  EXPECT_EQ(heap.find(code.code), &code);
  EXPECT_EQ(heap.find(code.code + 64), &code);
  EXPECT_EQ(heap.find(unpublished), nullptr);
  EXPECT_EQ(heap.find(&heap), nullptr);
  EXPECT_THROW(heap.allocate(CodeHeap::kSize), std::bad_alloc);
}

TEST_F(Code, NoPageIsBothWritableAndExecutable) {
  std::ifstream maps("/proc/self/maps");
  ASSERT_TRUE(maps);
  for (std::string line; std::getline(maps, line);) EXPECT_EQ(line.find(" rwx"), std::string::npos) << line;
}

}  // namespace
}  // namespace cilbridge::vm
