#include "jit/import/vectors/lanes.h"

namespace cilbridge::jit::vectors {

namespace {

using asmjit::x86::CondCode;

Value* testBits(Builder& builder, CondCode code, Value* a, Value* b) {
  return instruction(builder, {kIdVptest, Encoding::Form::Flags, uint8_t(code)}, Kind::I32, {a, b});
}

}  // namespace

Value* Lanes::apply(const Mnemonics& mnemonics, Value* a, Value* b, int32_t immediate) const {
  return instruction(builder_, {uint16_t(mnemonics[lane_]), Encoding::Form::Lanewise, 0, immediate}, kind_, {a, b});
}

Value* Lanes::inRegisters(Mnemonic mnemonic, std::initializer_list<Value*> operands, int32_t immediate) const {
  return instruction(builder_, {.mnemonic = uint16_t(mnemonic), .immediate = immediate}, kind_, operands);
}

Value* Lanes::invert(Value* a) const { return apply(kXor, a, filledWith(UINT64_MAX)); }

Value* Lanes::select(Value* mask, Value* ifSet, Value* ifClear) const {
  Value* chosen = apply(kAnd, mask, ifSet);
  return apply(kOr, chosen, apply(kNotAnd, mask, ifClear));
}

Value* Lanes::flipSigns(Value* a) const {
  if (!a->isNumber()) return apply(kXor, a, filledWith(signBit()));
  VectorBytes bytes = bytesOf(*a);
  for (uint32_t i = 1; i <= count(); i++) bytes[i * bytesIn(lane_) - 1] ^= 0x80;
  return builder_.graph.constantFrom(kind_, bytes.data());
}

Value* Lanes::negate(Value* a) const { return holdsFloats(lane_) ? flipSigns(a) : apply(kSubtract, zero(), a); }

Value* Lanes::absolute(Value* a) const {
  if (isUnsigned(lane_)) return a;
  if (holdsFloats(lane_)) return apply(kAnd, a, filledWith(signBit() - 1));
  if (lane_ != Lane::I8) return inRegisters(kAbsolute[lane_], {a});
  return inRegisters(kIdVblendvpd, {a, negate(a), a});
}

Value* Lanes::multiply(Value* a, Value* b) const {
  if (kMultiplyLow[lane_] != kIdNone) return apply(kMultiplyLow, a, b);
  const bool isOfBytes = bytesIn(lane_) == 1;
  const Lanes pairs = as(isOfBytes ? Lane::U2 : Lane::U8);
  Value* halfWidth = builder_.int32(isOfBytes ? 8 : 32);
  Value* highA = pairs.shiftRightLogical(a, halfWidth);
  Value* highB = pairs.shiftRightLogical(b, halfWidth);
  if (isOfBytes) {
    Value* even = apply(kAnd, pairs.multiply(a, b), pairs.filledWith(0xFF));
    return apply(kOr, even, pairs.shiftLeft(pairs.multiply(highA, highB), halfWidth));
  }
  constexpr Mnemonics kMultiplyHalves = ofAll(kIdVpmuludq);
  Value* low = apply(kMultiplyHalves, a, b);
  Value* first = apply(kMultiplyHalves, highA, b);
  Value* crossed = apply(kAdd, first, apply(kMultiplyHalves, highB, a));
  return apply(kAdd, low, shiftLeft(crossed, halfWidth));
}

Value* Lanes::minimum(Value* a, Value* b) const {
  if (kMinimum[lane_] != kIdNone) return apply(kMinimum, a, b);
  return inRegisters(kIdVpblendvb, {a, b, compare(Condition::Gt, a, b)});
}

Value* Lanes::maximum(Value* a, Value* b) const {
  if (kMaximum[lane_] != kIdNone) return apply(kMaximum, a, b);
  return inRegisters(kIdVpblendvb, {b, a, compare(Condition::Gt, a, b)});
}

// Neighbours first, which is the order in which .NET adds floats.
Value* Lanes::sum(Value* a) const {
  if (kind_ == Kind::V256) {
    Value* lower = half(a, false);
    Value* upper = half(a, true);
    if (!holdsFloats(lane_)) return halved().sum(halved().apply(kAdd, lower, upper));
    Value* first = halved().sum(lower);
    return builder_.binary(Op::Add, first, halved().sum(upper));
  }
  for (uint32_t summed = bytesIn(lane_); summed < sizeOf(Storage::V128); summed *= 2) {
    a = apply(kAdd, a, inRegisters(kIdVpsrldq, {a}, int32_t(summed)));
  }
  return element(a, 0);
}

// The processor gives the lowest integer for NaN and for anything out of range.
Value* Lanes::saturateToInt32(Value* a) const {
  Value* converted = inRegisters(kIdVcvttps2dq, {apply(kAnd, a, compare(Condition::Eq, a, a))});
  Value* limit = broadcast(builder_.graph.floatConstant(Kind::F32, -double{INT32_MIN}));
  return apply(kXor, converted, compare(Condition::Ge, a, limit));
}

Value* Lanes::wrapCount(Value* count) const { return builder_.binaryWith(Op::And, count, 8 * bytesIn(lane_) - 1); }

Value* Lanes::shiftBy(const Mnemonics& mnemonics, Value* a, Value* count) const {
  const Mnemonic mnemonic = mnemonics[unsignedLike(lane_)];
  if (count->isNumber()) return inRegisters(mnemonic, {a}, int32_t(count->constant));
  return inRegisters(mnemonic, {a, halved().as(Lane::I4).startingWith(count)});
}

// As words, and then without the bits that came from the neighbour.
Value* Lanes::shiftBytes(Op op, Value* a, Value* count) const {
  Value* shifted = as(Lane::U2).shiftBy(op == Op::Shl ? kShiftLeft : kShiftRightLogical, a, count);
  return apply(kAnd, shifted, broadcast(builder_.binary(op, builder_.int32(0xFF), count)));
}

Value* Lanes::shiftLeft(Value* a, Value* count) const {
  return bytesIn(lane_) == 1 ? shiftBytes(Op::Shl, a, wrapCount(count)) : shiftBy(kShiftLeft, a, wrapCount(count));
}

Value* Lanes::shiftRightLogical(Value* a, Value* count) const {
  count = wrapCount(count);
  return bytesIn(lane_) == 1 ? shiftBytes(Op::Shr, a, count) : shiftBy(kShiftRightLogical, a, count);
}

Value* Lanes::shiftRight(Value* a, Value* count) const {
  if (isUnsigned(lane_)) return shiftRightLogical(a, count);
  const Lanes bits = as(unsignedLike(lane_));
  if (kShiftRightArithmetic[bits.lane_] != kIdNone) return shiftBy(kShiftRightArithmetic, a, wrapCount(count));
  // Subtracting the sign bit, where it has come to be, extends it.
  Value* unshifted = builder_.graph.constant(bits.scalarKind(), int64_t(signBit()));
  Value* sign = bits.broadcast(builder_.binary(Op::Shr, unshifted, wrapCount(count), Value::kUnsigned));
  return bits.apply(kSubtract, bits.apply(kXor, shiftRightLogical(a, count), sign), sign);
}

Value* Lanes::compare(Condition condition, Value* a, Value* b) const {
  using enum Condition;
  if (holdsFloats(lane_)) {
    constexpr Predicate kPredicates[] = {kIsEqual, kIsNotEqual, kIsLess, kIsLessOrEqual, kIsGreater, kIsGreaterOrEqual};
    return apply(kCompare, a, b, kPredicates[size_t(condition)]);
  }
  switch (condition) {
    case Eq: return a->isNumber() ? apply(kEqual, b, a) : apply(kEqual, a, b);
    case Lt: return compare(Gt, b, a);
    case Le: return bytesIn(lane_) < 8 ? apply(kEqual, minimum(a, b), a) : invert(compare(Gt, a, b));
    case Ge: return bytesIn(lane_) < 8 ? apply(kEqual, maximum(a, b), a) : invert(compare(Gt, b, a));
    default: break;
  }
  if (!isUnsigned(lane_)) return apply(kSignedGreater, a, b);
  Value* signedA = flipSigns(a);
  return apply(kSignedGreater, signedA, flipSigns(b));
}

Value* Lanes::isZero(Value* a, bool expected) const {
  const CondCode code = expected ? CondCode::kZ : CondCode::kNZ;
  if (isInstruction(a, kIdVpand) && a->kind == kind_) return testBits(builder_, code, a->operand(0), a->operand(1));
  return testBits(builder_, code, a, a);
}

Value* Lanes::isFull(Value* mask, bool expected) const {
  return testBits(builder_, expected ? CondCode::kC : CondCode::kNC, mask, filledWith(UINT64_MAX));
}

Value* Lanes::signBits(Value* a) const {
  if (bytesIn(lane_) != 2) return instruction(builder_, {uint16_t(kSignBits[lane_])}, Kind::I32, {a});
  const bool isWhole = kind_ == Kind::V128;
  Value* upper = isWhole ? zero() : half(a, true);
  return halved().as(Lane::I1).signBits(halved().apply(kPackSigned, isWhole ? a : half(a, false), upper));
}

}  // namespace cilbridge::jit::vectors
