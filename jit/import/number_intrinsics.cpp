#include "jit/import/calls.h"
#include "jit/import/intrinsic_expansions.h"
#include "jit/import/values.h"
#include "jit/import/vectors/lane.h"

namespace cilbridge::jit::intrinsics {

namespace {

bool takes(const Call& call, bool (*isOfKind)(Kind)) {
  return call.arguments[0].form == Operand::Form::Scalar && isOfKind(call[0]->kind);
}

int32_t widthOf(const Value* value) { return isWide(value->kind) ? 64 : 32; }

bool isUnsignedType(types::Type& type) {
  using enum metadata::ElementType;
  return type.elementType() == U4 || type.elementType() == U8 || type.elementType() == U;
}

Result pickSmaller(const Call& call, size_t ifFirstIsSmaller) {
  if (!takes(call, isInteger)) return {};
  const Test firstIsSmaller{isUnsignedType(call.parameter(0)) ? Condition::LtUn : Condition::Lt, call[0], call[1]};
  return Operand::scalar(call.builder.select(firstIsSmaller, call[ifFirstIsSmaller], call[1 - ifFirstIsSmaller]));
}

Result oneOver(const Call& call, Value* value) {
  return Operand::scalar(call.builder.binary(Op::Div, call.context.graph.floatConstant(value->kind, 1), value));
}

Result countOrWidthIfZero(const Call& call, Value* count) {
  return Operand::scalar(
      call.builder.select(call.builder.isZero(call[0]), call.builder.int32(widthOf(call[0])), count));
}

bool hasVectors(const Call& call) { return call.context.graph.features.hasVectors; }

Result countBits(const Call& call, Mnemonic mnemonic) {
  Value* count = instruction(call.builder, {uint16_t(mnemonic)}, call[0]->kind, {call[0]});
  count = coerce(call.context, count, Kind::I32);
  count->flags |= Value::kNonNegative;
  return Operand::scalar(count);
}

Result roundFloat(const Call& call, vectors::Rounding direction) {
  if (!hasVectors(call) || call.arguments.size() != 1 || !takes(call, isFloat)) return {};
  const Kind kind = call[0]->kind;
  const Encoding encoding{.mnemonic = uint16_t(isWide(kind) ? Mnemonic::kIdVroundsd : Mnemonic::kIdVroundss),
                          .immediate = direction};
  return Operand::scalar(instruction(call.builder, encoding, kind, {call[0], call[0]}));
}

}  // namespace

Result roundUp(const Call& call) { return roundFloat(call, vectors::kUpwards); }
Result roundDown(const Call& call) { return roundFloat(call, vectors::kDownwards); }
Result roundToEven(const Call& call) { return roundFloat(call, vectors::kToNearest); }
Result roundTowardsZero(const Call& call) { return roundFloat(call, vectors::kTowardsZero); }

Result fusedMultiplyAdd(const Call& call) {
  if (!hasVectors(call)) return {};
  const Kind kind = call[0]->kind;
  const Encoding encoding{uint16_t(isWide(kind) ? Mnemonic::kIdVfmadd213sd : Mnemonic::kIdVfmadd213ss),
                          Encoding::Form::InPlace};
  return Operand::scalar(instruction(call.builder, encoding, kind, {call[0], call[1], call[2]}));
}

Result squareRoot(const Call& call) { return Operand::scalar(call.builder.unary(Op::Sqrt, call[0])); }

Result absolute(const Call& call) {
  if (!takes(call, isFloat)) return {};
  return Operand::scalar(call.builder.unary(Op::Abs, call[0]));
}

Result minimum(const Call& call) { return pickSmaller(call, 0); }
Result maximum(const Call& call) { return pickSmaller(call, 1); }
Result reciprocal(const Call& call) { return oneOver(call, call[0]); }
Result reciprocalSquareRoot(const Call& call) { return oneOver(call, call.builder.unary(Op::Sqrt, call[0])); }

Result multiplyAdd(const Call& call) {
  if (hasVectors(call)) return fusedMultiplyAdd(call);
  return Operand::scalar(call.builder.binary(Op::Add, call.builder.binary(Op::Mul, call[0], call[1]), call[2]));
}

Result convertToInteger(const Call& call) {
  types::Method& saturating =
      call.method.owner().findMethod("ConvertToInteger")->instantiate(call.method.methodArguments());
  return callLibrary(call.frame, saturating, {call.arguments[0]});
}

Result populationCount(const Call& call) { return hasVectors(call) ? countBits(call, Mnemonic::kIdPopcnt) : Result(); }

Result leadingZeroCount(const Call& call) {
  if (hasVectors(call)) return countBits(call, Mnemonic::kIdLzcnt);
  Value* highest = call.builder.emit(Op::HighestBit, Kind::I32, {call[0]});
  return countOrWidthIfZero(call, call.builder.binaryWith(Op::Xor, highest, widthOf(call[0]) - 1));
}

Result trailingZeroCount(const Call& call) {
  if (hasVectors(call)) return countBits(call, Mnemonic::kIdTzcnt);
  return countOrWidthIfZero(call, call.builder.emit(Op::LowestBit, Kind::I32, {call[0]}));
}

Result log2(const Call& call) {
  Value* nonzero = call.builder.binaryWith(Op::Or, call[0], 1);
  return Operand::scalar(call.builder.emit(Op::HighestBit, Kind::I32, {nonzero}, Value::kNonNegative));
}

Result rotateLeft(const Call& call) { return Operand::scalar(call.builder.binary(Op::RotateLeft, call[0], call[1])); }

Result rotateRight(const Call& call) {
  return Operand::scalar(call.builder.binary(Op::RotateLeft, call[0], call.builder.unary(Op::Neg, call[1])));
}

Result reverseBytes(const Call& call) {
  if (!takes(call, isInteger) || call.parameter(0).size() < sizeof(int32_t)) return {};
  return Operand::scalar(call.builder.unary(Op::ByteSwap, call[0]));
}

}  // namespace cilbridge::jit::intrinsics
