#include "jit/import/conversions.h"

#include <cmath>

#include "jit/import/native_calls.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

uint64_t saturateToUInt64(double number) {
  if (!(number > 0)) return 0;
  return number < std::ldexp(1.0, 64) ? uint64_t(number) : UINT64_MAX;
}

double doubleFromUInt64(uint64_t number) { return double(number); }
float floatFromUInt64(uint64_t number) { return float(number); }

// A pointer converts as its address.
Value* asNumber(Context& context, const Operand& operand) {
  Value* value = asScalar(context, operand);
  return isTraced(value->kind) ? context.builder.reinterpret(value, Kind::I64) : value;
}

Value* resize(Context& context, Value* integer, IntegerType target) {
  if (target.bits == 64) return context.builder.widen(integer, target.isUnsigned);
  Value* low = coerce(context, integer, Kind::I32);
  if (target.bits == 8) return context.builder.narrow(low, target.isUnsigned ? Storage::U1 : Storage::I1);
  if (target.bits == 16) return context.builder.narrow(low, target.isUnsigned ? Storage::U2 : Storage::I2);
  return low;
}

// As in .NET, a target under 32 bits saturates to int32 and then wraps.
Value* saturate(Context& context, Value* number, IntegerType target) {
  Builder& builder = context.builder;
  if (target.bits < 32 || !target.isUnsigned) {
    return resize(context, builder.emit(Op::ToInteger, target.bits == 64 ? Kind::I64 : Kind::I32, {number}), target);
  }
  if (target.bits == 64) return callLeaf(context, saturateToUInt64, Kind::I64, {coerce(context, number, Kind::F64)});
  Value* wide = builder.emit(Op::ToInteger, Kind::I64, {number});
  Value* lowest = builder.int64(0);
  Value* highest = builder.int64(UINT32_MAX);
  wide = builder.select({Condition::Lt, wide, lowest}, lowest, wide);
  wide = builder.select({Condition::Gt, wide, highest}, highest, wide);
  return resize(context, wide, target);
}

void checkFloatFits(Context& context, Value* number, IntegerType target) {
  Value* wide = coerce(context, number, Kind::F64);
  const auto check = [&](Condition condition, double bound) {
    context.builder.check({condition, wide, context.graph.floatConstant(Kind::F64, bound)}, vm::Fault::Overflow);
  };
  const double limit = std::ldexp(1.0, int(target.bits) - (target.isUnsigned ? 0 : 1));
  const double lowest = target.isUnsigned ? 0 : -limit;
  check(Condition::Lt, limit);
  // Fractions are dropped first; but no double lies within one of the lowest int64.
  if (lowest - 1 == lowest) {
    check(Condition::Ge, lowest);
  } else {
    check(Condition::Gt, lowest - 1);
  }
}

void checkIntegerFits(Builder& builder, Value* wide, IntegerType target, bool isSourceUnsigned) {
  const uint64_t highest = UINT64_MAX >> (64 - target.bits + (target.isUnsigned ? 0 : 1));
  if (target.bits == 64 && target.isUnsigned == isSourceUnsigned) return;
  if (target.isUnsigned || isSourceUnsigned) {
    builder.check({Condition::LeUn, wide, builder.int64(int64_t(std::min<uint64_t>(highest, INT64_MAX)))},
                  vm::Fault::Overflow);
    return;
  }
  Value* fromLowest = builder.binaryWith(Op::Add, wide, int64_t(highest + 1));
  builder.check({Condition::LeUn, fromLowest, builder.int64(int64_t(2 * highest + 1))}, vm::Fault::Overflow);
}

}  // namespace

Value* convertToInteger(Context& context, const Operand& operand, IntegerType target) {
  Value* number = asNumber(context, operand);
  return isFloat(number->kind) ? saturate(context, number, target) : resize(context, number, target);
}

Value* convertChecked(Context& context, const Operand& operand, IntegerType target, bool isSourceUnsigned) {
  Value* number = asNumber(context, operand);
  if (isFloat(number->kind)) {
    checkFloatFits(context, number, target);
    return saturate(context, number, target);
  }
  Value* wide = context.builder.widen(number, isSourceUnsigned);
  checkIntegerFits(context.builder, wide, target, isSourceUnsigned);
  return resize(context, wide, target);
}

Value* convertToFloat(Context& context, const Operand& operand, Kind target, bool isSourceUnsigned) {
  Value* number = asNumber(context, operand);
  if (isSourceUnsigned && number->kind == Kind::I64) {
    return target == Kind::F32 ? callLeaf(context, floatFromUInt64, target, {number})
                               : callLeaf(context, doubleFromUInt64, target, {number});
  }
  return context.builder.emit(Op::ToFloat, target, {isSourceUnsigned ? context.builder.widen(number, true) : number});
}

}  // namespace cilbridge::jit
