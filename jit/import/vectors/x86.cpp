#include <string>

#include "jit/import/calls.h"
#include "jit/import/merge.h"
#include "jit/import/values.h"
#include "jit/import/vectors/lanes.h"
#include "jit/import/vectors/vectors.h"
#include "jit/import/vectors/x86_table.h"

namespace cilbridge::jit::vectors {

namespace {

using intrinsics::Call;
using intrinsics::Result;

constexpr int32_t kImmediateCount = 256;
constexpr int32_t kPredicateCount = 32;

bool isSupportedClass(types::Type& owner, types::CpuFeatures features) {
  constexpr std::string_view kWithVectors[] = {"X86Base", "Sse",  "Sse2", "Sse3", "Ssse3", "Sse41", "Sse42",
                                               "Avx",     "Avx2", "Fma",  "Bmi1", "Bmi2",  "Lzcnt", "Popcnt"};
  const std::string_view name = (owner.name() == "X64" ? *owner.enclosingType() : owner).name();
  if (name == "Aes") return features.hasAes;
  if (name == "Pclmulqdq") return features.hasCarrylessMultiply;
  return features.hasVectors && std::ranges::find(kWithVectors, name) != std::end(kWithVectors);
}

bool isPointer(types::Type* type) { return type->kind() == types::TypeKind::Pointer; }

// Of a vector, of what a pointer points to, or of a number.
Lane laneOfParameter(types::Type& type) {
  types::Type& number = isPointer(&type) ? *type.element() : isGenericVector(type) ? *type.typeArguments()[0] : type;
  return laneFor(number).value_or(Lane::U1);
}

Kind resultKindOf(const Call& call) {
  types::Type& type = *call.method.signature().returnType;
  return isGenericVector(type) ? kindOfVector(type) : kindOf(type.storage());
}

Operand resultOf(const Call& call, Value* value) { return operandOf(*call.method.signature().returnType, {&value, 1}); }

bool takesImmediate(const Call& call) {
  return call.arguments.size() > 1 && call.parameter(call.arguments.size() - 1).storage() == Storage::U1;
}

asmjit::x86::CondCode conditionTestedBy(std::string_view name) {
  using asmjit::x86::CondCode;
  return name == "TestZ" ? CondCode::kZ : name == "TestC" ? CondCode::kC : CondCode::kA;
}

Operand emitFromTable(const Call& call, const X86Method& row, Encoding encoding) {
  const types::TypeList parameters = call.method.signature().parameters;
  std::vector<Value*> operands;
  for (size_t i = 0; i < parameters.size() - (takesImmediate(call) ? 1 : 0); i++) operands.push_back(call[i]);
  if (row.has(X86Method::kOfLowerHalf)) operands[0] = call.builder.reinterpret(operands[0], Kind::V128);
  if (row.has(X86Method::kRepeats) && operands.size() == 1) operands.push_back(operands[0]);
  if (row.has(X86Method::kSwapped)) std::swap(operands[0], operands[1]);

  const Kind kind = resultKindOf(call);
  const size_t pointer = std::ranges::find_if(parameters, isPointer) - parameters.begin();
  if (pointer < parameters.size() || kind == Kind::Void) {
    encoding.form = Encoding::Form::Memory;
    encoding.detail = row.has(X86Method::kSwapped) ? 1 - pointer : pointer;
  } else if (row.name.starts_with("Test")) {
    encoding.form = Encoding::Form::Flags;
    encoding.detail = uint8_t(conditionTestedBy(row.name));
  } else if (row.has(X86Method::kInPlace)) {
    encoding.form = Encoding::Form::InPlace;
  } else if (operands.size() == 2 && operands[1]->kind == kind && !row.has(X86Method::kInRegisters) &&
             row.name.find("Scalar") == std::string_view::npos) {
    encoding.form = Encoding::Form::Lanewise;
  }
  return resultOf(call, appendInstruction(call.builder, encoding, kind, operands));
}

// The method's own code, which has the instruction once for each immediate.
Operand switchOnImmediate(const Call& call, const X86Method& row, Encoding encoding, int32_t count) {
  Builder& builder = call.builder;
  std::vector<Block*> cases(count + 1);
  for (Block*& block : cases) block = builder.newBlock();
  builder.switchOn(call.arguments.back().value(), cases);

  builder.block = cases.back();
  types::Type& throwHelper = call.context.types.coreType("System", "ThrowHelper");
  callLibrary(call.frame, *throwHelper.findMethod("ThrowArgumentOutOfRangeException", 0), {});
  builder.emit(Op::Unreachable, Kind::Void, {});

  Merge results(call.context);
  for (encoding.immediate = 0; encoding.immediate < count; encoding.immediate++) {
    builder.block = cases[encoding.immediate];
    results.arrive(emitFromTable(call, row, encoding));
  }
  return results.join();
}

Result expandFromTable(const Call& call, std::string_view name) {
  const types::TypeList parameters = call.method.signature().parameters;
  const Lane first = parameters.empty() ? Lane::U1 : laneOfParameter(*parameters.front());
  const Lane last = parameters.empty() ? Lane::U1 : laneOfParameter(*parameters.back());
  const X86Method* row = findX86Method(name, first, last);
  if (row == nullptr) return {};
  Encoding encoding{.mnemonic = uint16_t(row->mnemonics[row->has(X86Method::kByLast) ? last : first]),
                    .immediate = row->immediate};
  if (!takesImmediate(call)) return emitFromTable(call, *row, encoding);

  const Value* immediate = call.arguments.back().value();
  const int32_t count = parameters.back()->isEnum() ? kPredicateCount : kImmediateCount;
  if (immediate->isNumber() && immediate->constant < count) {
    encoding.immediate = int32_t(immediate->constant);
    return emitFromTable(call, *row, encoding);
  }
  const bool isOwnCode = &call.frame.method == &call.method && call.frame.caller == nullptr;
  return isOwnCode ? Result(switchOnImmediate(call, *row, encoding, count)) : std::nullopt;
}

// CompareScalarOrderedEqual and the like. Ordered and Unordered differ only in exceptions that are masked.
Result compareFirstLanes(const Call& call, std::string_view name) {
  constexpr std::pair<std::string_view, Condition> kEndings[] = {
      {"NotEqual", Condition::Ne}, {"LessThanOrEqual", Condition::Le}, {"GreaterThanOrEqual", Condition::Ge},
      {"Equal", Condition::Eq},    {"LessThan", Condition::Lt},        {"GreaterThan", Condition::Gt},
  };
  const auto* ending = std::ranges::find_if(kEndings, [&](const auto& pair) { return name.ends_with(pair.first); });
  const Lanes lanes(call.builder, Kind::V128, laneOfParameter(call.parameter(0)));
  return call.truth({ending->second, lanes.element(call[0], 0), lanes.element(call[1], 0)});
}

// The IL turns any other scale into a constant, or refuses it.
Result gather(const Call& call) {
  const Value* scale = call.arguments.back().value();
  if (!scale->isNumber() || scale->constant > 8 || !std::has_single_bit(uint64_t(scale->constant))) return {};
  constexpr Mnemonics kByInt32 =
      ofIntegers(0, 0, kIdVpgatherdd, kIdVpgatherdq) | ofFloats(kIdVgatherdps, kIdVgatherdpd);
  constexpr Mnemonics kByInt64 =
      ofIntegers(0, 0, kIdVpgatherqd, kIdVpgatherqq) | ofFloats(kIdVgatherqps, kIdVgatherqpd);
  const bool isMasked = !isPointer(&call.parameter(0));
  const size_t base = isMasked ? 1 : 0;
  const Lanes lanes(call.builder, resultKindOf(call), laneOfParameter(call.parameter(base)));
  const Mnemonics& mnemonics = laneOfParameter(call.parameter(base + 1)) == Lane::I4 ? kByInt32 : kByInt64;
  const Encoding encoding{uint16_t(mnemonics[lanes.lane()]), Encoding::Form::Gather,
                          uint8_t(std::countr_zero(uint64_t(scale->constant)))};
  Value* kept = isMasked ? call[0] : lanes.zero();
  Value* mask = isMasked ? call[3] : lanes.filledWith(UINT64_MAX);
  return resultOf(call, instruction(call.builder, encoding, lanes.kind(), {kept, call[base], call[base + 1], mask}));
}

Result expandSupported(const Call& call) {
  if (const Result result = expandScalarX86(call)) return result;
  std::string name(call.method.name());
  if (const size_t size = name.find("256"); size != std::string::npos) name.replace(size, 3, "128");

  types::Type& resultType = *call.method.signature().returnType;
  if (name == "LoadVector128" || name == "LoadAlignedVector128" || name == "LoadDquVector128") {
    return loadValue(call.context, resultType, call[0]);
  }
  if (name == "Store" || name == "StoreAligned") {
    storeValue(call.context, call.parameter(1), call[0], 0, call.arguments[1]);
    return Operand{};
  }
  if (name == "MaskMove") {
    instruction(call.builder, {kIdVmaskmovdqu, Encoding::Form::MaskedBytes}, Kind::Void, {call[0], call[1], call[2]});
    return Operand{};
  }
  if (name.starts_with("Gather")) return gather(call);
  if (name.starts_with("CompareScalar") && resultType.isPrimitive()) return compareFirstLanes(call, name);
  return expandFromTable(call, name);
}

}  // namespace

Result expandX86(const Call& call) {
  if (!call.method.isStatic()) return {};
  const bool isSupported = isSupportedClass(call.method.owner(), call.context.graph.features);
  if (call.method.name() == "get_IsSupported") return call.truth(isSupported);
  if (isSupported) return expandSupported(call);
  call.builder.raise(vm::Fault::PlatformNotSupported);
  call.context.continueInDeadEnd();
  return zeroValue(call.context, *call.method.signature().returnType);
}

}  // namespace cilbridge::jit::vectors
