#include "jit/import/native_calls.h"
#include "jit/import/values.h"
#include "jit/import/vectors/lane.h"
#include "jit/import/vectors/vectors.h"

namespace cilbridge::jit::vectors {

namespace {

using intrinsics::Call;
using intrinsics::Result;

constexpr std::pair<std::string_view, Mnemonic> kBitInstructions[] = {
    {"AndNot", kIdAndn},
    {"BitFieldExtract", kIdBextr},
    {"BitScanForward", kIdBsf},
    {"BitScanReverse", kIdBsr},
    {"ExtractLowestSetBit", kIdBlsi},
    {"GetMaskUpToLowestSetBit", kIdBlsmsk},
    {"LeadingZeroCount", kIdLzcnt},
    {"ParallelBitDeposit", kIdPdep},
    {"ParallelBitExtract", kIdPext},
    {"PopCount", kIdPopcnt},
    {"ResetLowestSetBit", kIdBlsr},
    {"TrailingZeroCount", kIdTzcnt},
    {"ZeroHighBits", kIdBzhi},
};

Result crc32(const Call& call) {
  const Encoding encoding{kIdCrc32, Encoding::Form::InPlace, uint8_t(call.parameter(1).size())};
  return Operand::scalar(instruction(call.builder, encoding, call[0]->kind, {call[0], call[1]}));
}

Result multiplyWide(const Call& call) {
  Builder& builder = call.builder;
  const Kind kind = call[0]->kind;
  Value* a = builder.widen(call[0], true);
  Value* b = builder.widen(call[1], true);
  Value* low = builder.binary(Op::Mul, a, b);
  Value* high = isWide(kind) ? builder.binary(Op::MulHigh, a, b, Value::kUnsigned)
                             : builder.binaryWith(Op::Shr, low, 32, Value::kUnsigned);
  if (call.arguments.size() == 3) builder.store(storageOf(kind), call[2], 0, coerce(call.context, low, kind));
  return Operand::scalar(coerce(call.context, high, kind));
}

int32_t fitsSignedQuotient(uint64_t lower, int64_t upper, int64_t divisor, int32_t bits) {
  __extension__ using Int128 = __int128;
  const Int128 limit = Int128{1} << (bits - 1);
  const Int128 dividend = upper * (2 * limit) + lower;
  if (divisor == -1) return dividend > -limit && dividend <= limit ? 1 : 0;
  return dividend / divisor >= -limit && dividend / divisor < limit ? 1 : 0;
}

Result divideWide(const Call& call) {
  Builder& builder = call.builder;
  const Kind kind = call[0]->kind;
  const bool isSigned = &call.parameter(0) != &call.parameter(1);
  builder.check(builder.isNotZero(call[2]), vm::Fault::DivideByZero);
  Test fits{Condition::LtUn, call[1], call[2]};
  if (isSigned) {
    fits = builder.isNotZero(callLeaf(call.context, fitsSignedQuotient, Kind::I32,
                                      {builder.widen(call[0], true), builder.widen(call[1], false),
                                       builder.widen(call[2], false), builder.int32(isWide(kind) ? 64 : 32)}));
  }
  builder.check(fits, vm::Fault::Overflow);
  const Encoding encoding{uint16_t(isSigned ? kIdIdiv : kIdDiv), Encoding::Form::WideQuotient};
  Value* quotient = instruction(builder, encoding, kind, {call[0], call[1], call[2]});
  const std::array parts = {quotient, builder.binary(Op::Sub, call[0], builder.binary(Op::Mul, quotient, call[2]))};
  return operandOf(*call.method.signature().returnType, parts);
}

}  // namespace

Result expandScalarX86(const Call& call) {
  if (call.arguments.empty() || !call.parameter(0).isPrimitive()) return {};
  const std::string_view name = call.method.name();
  if (name == "Crc32") return crc32(call);
  if (name == "MultiplyNoFlags") return multiplyWide(call);
  if (name == "DivRem") return divideWide(call);

  const auto* found = std::ranges::find(kBitInstructions, name, [](const auto& pair) { return pair.first; });
  if (found == std::end(kBitInstructions) || call.arguments.size() > 2) return {};
  const Kind kind = call[0]->kind;
  std::vector<Value*> operands;
  for (const Operand& argument : call.arguments) operands.push_back(coerce(call.context, argument.value(), kind));
  return Operand::scalar(appendInstruction(call.builder, {uint16_t(found->second)}, kind, operands));
}

}  // namespace cilbridge::jit::vectors
