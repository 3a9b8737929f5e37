#include "jit/import/arithmetic.h"

#include <cmath>
#include <limits>

#include "jit/import/boxing.h"
#include "jit/import/native_calls.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

double doubleRemainder(double a, double b) { return std::fmod(a, b); }
float floatRemainder(float a, float b) { return std::fmod(a, b); }

// Brings two numbers to the wider one's kind.
void balance(Context& context, Value*& a, Value*& b, bool isUnsigned) {
  if (isFloat(a->kind) != isFloat(b->kind)) refuseIl("a floating-point value and another kind are mixed");
  if (isWide(a->kind) == isWide(b->kind)) return;
  if (a->kind == Kind::Ref || b->kind == Kind::Ref) refuseIl("an int32 and an object reference are mixed");
  Value*& narrower = isWide(a->kind) ? b : a;
  narrower = isFloat(a->kind) ? coerce(context, narrower, Kind::F64) : context.builder.widen(narrower, isUnsigned);
}

Value* floatOperation(Context& context, Op op, Value* a, Value* b) {
  if (op == Op::Rem) {
    return a->kind == Kind::F32 ? callLeaf(context, floatRemainder, Kind::F32, {a, b})
                                : callLeaf(context, doubleRemainder, Kind::F64, {a, b});
  }
  if (op != Op::Add && op != Op::Sub && op != Op::Mul && op != Op::Div) refuseIl("an integer is expected");
  return context.builder.binary(op, a, b);
}

void checkDivision(Builder& builder, Value* a, Value* b, bool isUnsigned) {
  builder.check(builder.isNotZero(b), vm::Fault::DivideByZero);
  if (isUnsigned || (b->isNumber() && b->constant != -1)) return;
  const int64_t lowest = isWide(a->kind) ? INT64_MIN : INT32_MIN;
  Value* differs = builder.binary(Op::Or, builder.binaryWith(Op::Xor, a, lowest), builder.unary(Op::Not, b));
  builder.check(builder.isNotZero(differs), vm::Fault::Overflow);
}

// A managed pointer plus or minus a number stays one. Any other use takes its address as a number.
Value* pointerOperation(Context& context, Op op, unsigned flags, Value* a, Value* b) {
  Builder& builder = context.builder;
  const bool adds = op == Op::Add || op == Op::CheckedAdd;
  const bool subtracts = op == Op::Sub || op == Op::CheckedSub;
  if (adds && a->kind != Kind::ByRef) std::swap(a, b);
  if (a->kind == Kind::ByRef && b->kind == Kind::I64 && (adds || subtracts)) {
    return builder.binary(Op::Add, a, adds ? b : builder.unary(Op::Neg, b));
  }
  if (subtracts && a->kind == b->kind) return builder.emit(Op::Sub, Kind::I64, {a, b});
  return builder.binary(op, builder.reinterpret(a, Kind::I64), builder.reinterpret(b, Kind::I64), flags);
}

}  // namespace

Value* binaryOperation(Context& context, Op op, bool isUnsigned, const Operand& left, const Operand& right) {
  Builder& builder = context.builder;
  const unsigned flags = isUnsigned ? Value::kUnsigned : 0;
  if (op == Op::Shl || op == Op::Shr) {
    return builder.binary(op, asInteger(context, left), coerce(context, asInteger(context, right), Kind::I32), flags);
  }
  Value* a = asScalar(context, left);
  Value* b = asScalar(context, right);
  if (a->kind == Kind::Ref || b->kind == Kind::Ref) refuseIl("arithmetic is done on an object reference");
  balance(context, a, b, isUnsigned && op != Op::Div && op != Op::Rem);
  if (isFloat(a->kind)) return floatOperation(context, op, a, b);
  if (op == Op::Div || op == Op::Rem) {
    a = coerce(context, a, isWide(a->kind) ? Kind::I64 : Kind::I32);
    b = coerce(context, b, a->kind);
    checkDivision(builder, a, b, isUnsigned);
  }
  if (a->kind == Kind::ByRef || b->kind == Kind::ByRef) return pointerOperation(context, op, flags, a, b);
  return builder.binary(op, a, b, flags);
}

Value* unaryOperation(Context& context, Op op, const Operand& operand) {
  const bool negatesFloat = op == Op::Neg && (operand.is(Kind::F32) || operand.is(Kind::F64));
  return context.builder.unary(op, negatesFloat ? operand.value() : asInteger(context, operand));
}

Value* checkFinite(Context& context, const Operand& operand) {
  Builder& builder = context.builder;
  Value* value = asScalar(context, operand);
  if (!isFloat(value->kind)) refuseIl("a floating-point value is expected");
  Value* infinity = context.graph.floatConstant(value->kind, std::numeric_limits<double>::infinity());
  builder.check({Condition::Lt, builder.unary(Op::Abs, value), infinity}, vm::Fault::NotFinite);
  return value;
}

Test comparison(Context& context, Condition condition, const Operand& left, const Operand& right) {
  Builder& builder = context.builder;
  if (left.boxOf != nullptr && right.isNull()) return {condition, isBoxPresent(context, left), builder.int32(0)};
  if (right.boxOf != nullptr && left.isNull()) return {condition, builder.int32(0), isBoxPresent(context, right)};
  Value* a = asScalar(context, left);
  Value* b = asScalar(context, right);
  balance(context, a, b, false);
  return {condition, a, b};
}

// As in .NET, a branch that ends in .un extends an int32 with zeros, unless it is a literal. cgt.un and clt.un never
// do.
Test comparisonForBranch(Context& context, Condition condition, const Operand& left, const Operand& right) {
  const bool isUnsigned = condition == Condition::Ne || condition >= Condition::LtUn;
  const auto extended = [&](const Operand& operand, const Operand& other) {
    const bool takesZeros =
        isUnsigned && operand.is(Kind::I32) && !operand.isLiteral && (other.is(Kind::I64) || other.is(Kind::ByRef));
    return takesZeros ? Operand::scalar(context.builder.widen(operand.value(), true)) : operand;
  };
  return comparison(context, condition, extended(left, right), extended(right, left));
}

Test isTrue(Context& context, const Operand& operand) {
  Value* value = operand.boxOf != nullptr ? isBoxPresent(context, operand) : asScalar(context, operand);
  if (isFloat(value->kind)) refuseIl("a floating-point value is used as a condition");
  return context.builder.isNotZero(value);
}

}  // namespace cilbridge::jit
