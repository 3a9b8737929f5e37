#include "jit/ir/folding.h"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "jit/ir/encoding.h"
#include "runtime/types/assignability.h"

namespace cilbridge::jit {

namespace {

uint64_t unsignedBits(const Value* constant) {
  return isWide(constant->kind) ? uint64_t(constant->constant) : uint32_t(constant->constant);
}

double floatOf(const Value* constant) {
  return constant->kind == Kind::F32 ? std::bit_cast<float>(int32_t(constant->constant))
                                     : std::bit_cast<double>(constant->constant);
}

// Offsets stay well inside a displacement, whatever frame offset is later added to them.
bool isSmallOffset(int64_t bytes) { return bytes > -(1 << 30) && bytes < (1 << 30); }

bool holdsForIntegers(Condition condition, const Value* a, const Value* b) {
  switch (condition) {
    case Condition::Eq: return a->constant == b->constant;
    case Condition::Ne: return a->constant != b->constant;
    case Condition::Lt: return a->constant < b->constant;
    case Condition::Le: return a->constant <= b->constant;
    case Condition::LtUn: return unsignedBits(a) < unsignedBits(b);
    case Condition::LeUn: return unsignedBits(a) <= unsignedBits(b);
    default: return holdsForIntegers(mirror(condition), b, a);
  }
}

std::optional<bool> decideAgainstZero(Test& test) {
  using enum Condition;
  if (test.condition == GtUn) test.condition = Ne;
  if (test.condition == LeUn) test.condition = Eq;
  if (test.condition == GeUn || test.condition == LtUn) return test.condition == GeUn;
  if ((test.condition == Ge || test.condition == Lt) && isNonNegative(test.a)) return test.condition == Ge;
  if (test.condition != Eq && test.condition != Ne) return {};
  if (isNonNull(test.a)) return test.condition == Ne;
  if (test.a->op != Op::Compare) return {};

  const bool isNegated = test.condition == Eq;
  test = testOf(*test.a);
  if (isNegated) test.condition = negate(test.condition, test.a->kind);
  return decide(test);
}

Value* foldTest(Builder& builder, Value& value) {
  Test test = testOf(value);
  const std::optional<bool> outcome = decide(test);
  value.condition = test.condition;
  value.operands[0] = test.a;
  value.operands[1] = test.b;
  if (!outcome) return &value;
  if (value.op == Op::Compare) return builder.int32(*outcome ? 1 : 0);
  if (value.op == Op::Select) return value.operand(*outcome ? 2 : 3);
  return value.op == Op::Check && *outcome ? nullptr : &value;
}

std::optional<uint64_t> evaluate(const Value& value) {
  const Value* left = value.operand(0);
  const Value* right = value.operand(1);
  const uint64_t a = unsignedBits(left);
  const uint64_t b = unsignedBits(right);
  const int count = int(b & (isWide(value.kind) ? 63 : 31));
  const bool isUnsigned = value.has(Value::kUnsigned);
  switch (value.op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << count;
    case Op::Shr: return isUnsigned ? a >> count : uint64_t(left->constant >> count);
    case Op::RotateLeft: return isWide(value.kind) ? std::rotl(a, count) : std::rotl(uint32_t(a), count);
    case Op::Div:
    case Op::Rem:
      if (right->constant == 0 || right->constant == -1) return {};
      if (value.op == Op::Div) return isUnsigned ? a / b : uint64_t(left->constant / right->constant);
      return isUnsigned ? a % b : uint64_t(left->constant % right->constant);
    default: return {};
  }
}

bool isCommutative(Op op) { return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor; }

Value* foldWithConstant(Builder& builder, Value& value, Value* a, int64_t number) {
  switch (value.op) {
    case Op::Sub: return builder.binaryWith(Op::Add, a, int64_t(0 - uint64_t(number)));
    case Op::Add:
      if (number == 0) return a;
      if ((a->op == Op::SlotAddress || a->op == Op::Address) && isSmallOffset(number)) return builder.offset(a, number);
      if (a->op == Op::Add && a->operand(1)->isNumber()) {
        return builder.binaryWith(Op::Add, a->operand(0), int64_t(uint64_t(number) + a->operand(1)->constant));
      }
      return &value;
    case Op::Mul:
      if (number == 0) return builder.zero(value.kind);
      if (number < 0 || !std::has_single_bit(uint64_t(number))) return &value;
      return builder.binaryWith(Op::Shl, a, std::countr_zero(uint64_t(number)));
    case Op::And:
      if (number == 0) return builder.zero(value.kind);
      return number == -1 ? a : &value;
    case Op::Div: return number == 1 ? a : &value;
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr: return number == 0 ? a : &value;
    default: return &value;
  }
}

// The processor masks a shift count as C# does.
Value* withoutCountMask(Value* count, Kind shifted) {
  return count->op == Op::And && count->operand(1)->isNumber(isWide(shifted) ? 63 : 31) ? count->operand(0) : count;
}

// Pointer arithmetic becomes an Address, which a load or a store can absorb.
Value* foldPointerAdd(Builder& builder, Value& value) {
  Value* bytes = value.operand(1);
  if (bytes->isNumber()) return isSmallOffset(bytes->constant) ? builder.offset(value.base(), bytes->constant) : &value;
  return builder.indexed(value.base(), bytes, 1, 0);
}

// A float's result is the same after a detour through double, which has over twice its precision.
Value* foldFloatBinary(Builder& builder, Value& value) {
  if (!value.operand(0)->isNumber() || !value.operand(1)->isNumber()) return &value;
  const double a = floatOf(value.operand(0));
  const double b = floatOf(value.operand(1));
  const double result = value.op == Op::Add ? a + b : value.op == Op::Sub ? a - b : value.op == Op::Mul ? a * b : a / b;
  return std::isnan(result) ? &value : builder.graph.floatConstant(value.kind, result);
}

Value* foldToInteger(Builder& builder, Value& value) {
  const Value* a = value.operand(0);
  const bool isSmall = a->isNumber() && std::abs(floatOf(a)) <= INT32_MAX;
  return isSmall ? builder.graph.constant(value.kind, int64_t(floatOf(a))) : &value;
}

Value* foldBinary(Builder& builder, Value& value) {
  if (isFloat(value.kind)) return foldFloatBinary(builder, value);
  if (value.kind == Kind::ByRef) return value.op == Op::Add ? foldPointerAdd(builder, value) : &value;
  if (isCommutative(value.op) && value.operand(0)->isNumber()) std::swap(value.operands[0], value.operands[1]);
  if (value.op == Op::Shl || value.op == Op::Shr) value.operands[1] = withoutCountMask(value.operand(1), value.kind);

  Value* a = value.operand(0);
  Value* b = value.operand(1);
  if (!b->isNumber() || a->kind != value.kind) return &value;
  if (!a->isNumber()) return foldWithConstant(builder, value, a, b->constant);
  const std::optional<uint64_t> result = evaluate(value);
  return result ? builder.graph.constant(value.kind, int64_t(*result)) : &value;
}

int32_t narrowed(int64_t number, Storage storage) {
  switch (storage) {
    case Storage::I1: return int8_t(number);
    case Storage::U1: return uint8_t(number);
    case Storage::I2: return int16_t(number);
    default: return uint16_t(number);
  }
}

// Whether every value of `source` is also one of `target`.
bool fitsIn(Storage source, Storage target) {
  const bool isSigned = target == Storage::I1 || target == Storage::I2;
  return source == target || (sizeOf(source) < sizeOf(target) && (isSigned || source == Storage::U1));
}

Value* foldNarrow(Builder& builder, Value& value) {
  Value* a = value.operand(0);
  if (a->isNumber()) return builder.int32(narrowed(a->constant, value.storage));
  if (a->op == Op::Compare || readsFlags(*a)) return a;
  const bool isNarrow = a->op == Op::Load || a->op == Op::Narrow || a->op == Op::Incoming;
  return isNarrow && fitsIn(a->storage, value.storage) ? a : &value;
}

Value* foldReinterpret(Builder& builder, Value& value) {
  Value* a = value.operand(0);
  if (a->kind == value.kind) return a;
  if (a->op == Op::SlotAddress && !isFloat(value.kind))
    return builder.graph.slotAddress(a->slot, a->constant, value.kind);
  if (isVector(a->kind) || isVector(value.kind)) {
    if (a->op == Op::Reinterpret && a->operand(0)->kind == value.kind) return a->operand(0);
    return a->isNumber() ? builder.graph.constantFrom(value.kind, bytesOf(*a).data()) : &value;
  }
  if (a->op != Op::Constant) return &value;
  Value* constant = builder.graph.constant(value.kind, a->constant);
  constant->symbol = a->symbol;
  return constant;
}

Value* foldToFloat(Builder& builder, Value& value) {
  Value* a = value.operand(0);
  if (a->kind == value.kind) return a;
  if (!a->isNumber()) return &value;
  if (isFloat(a->kind)) return builder.graph.floatConstant(value.kind, floatOf(a));
  return builder.graph.floatConstant(value.kind, value.kind == Kind::F32 ? float(a->constant) : double(a->constant));
}

Value* foldUnary(Builder& builder, Value& value) {
  Value* a = value.operand(0);
  if (value.op == Op::Truncate && a->op == Op::Widen) return a->operand(0);
  if (value.op == Op::Widen && isNonNegative(a)) value.flags |= Value::kUnsigned;
  if (!a->isNumber() || isFloat(a->kind)) return &value;
  switch (value.op) {
    case Op::Neg: return builder.graph.constant(value.kind, int64_t(0 - unsignedBits(a)));
    case Op::Not: return builder.graph.constant(value.kind, ~a->constant);
    case Op::Widen: return builder.int64(value.has(Value::kUnsigned) ? int64_t(unsignedBits(a)) : a->constant);
    default: return builder.int32(int32_t(a->constant));
  }
}

// One step of moving arithmetic into an address. False when there is none left.
bool absorbIntoAddress(Builder& builder, Value& value) {
  Value* base = value.base();
  Value* index = value.index();
  if (value.isIndexed() && index->isNumber()) {
    const auto number = int64_t(unsignedBits(index));
    if (!isSmallOffset(number) || !isSmallOffset(value.constant + number * (1 << value.shift))) return false;
    value.constant += number * (1 << std::exchange(value.shift, 0));
    value.operands[1] = builder.int64(0);
    return true;
  }
  if (index->op == Op::Widen && index->has(Value::kUnsigned)) {
    value.operands[1] = index->operand(0);
    return true;
  }
  if (index->op == Op::Shl && index->kind == Kind::I64 && index->operand(1)->isNumber() &&
      unsignedBits(index->operand(1)) + value.shift <= 3) {
    value.shift += index->operand(1)->constant;
    value.operands[1] = index->operand(0);
    return true;
  }
  if (base->op == Op::Address && !(value.isIndexed() && base->isIndexed()) &&
      isSmallOffset(value.constant + base->constant)) {
    if (base->isIndexed()) {
      value.operands[1] = base->index();
      value.shift = base->shift;
    }
    value.operands[0] = base->base();
    value.constant += base->constant;
    value.flags |= (base->flags & Value::kElement) | (isNonNull(base) ? Value::kCannotFault : 0);
    return true;
  }
  if (base->op == Op::Add && base->kind == Kind::I64 && value.op != Op::Address) {
    Value* bytes = base->operand(1);
    if (bytes->isNumber() && isSmallOffset(bytes->constant) && isSmallOffset(value.constant + bytes->constant)) {
      value.constant += bytes->constant;
    } else if (!value.isIndexed() && !bytes->isNumber()) {
      value.operands[1] = bytes;
      value.shift = 0;
    } else {
      return false;
    }
    value.operands[0] = base->operand(0);
    return true;
  }
  return false;
}

Value* foldAccess(Builder& builder, Value& value) {
  while (absorbIntoAddress(builder, value)) {
  }
  Value* base = value.base();
  switch (value.op) {
    case Op::Address:
      if (value.isIndexed()) return &value;
      if (base->op == Op::SlotAddress && isSmallOffset(base->constant + value.constant)) {
        return builder.graph.slotAddress(base->slot, base->constant + value.constant, value.kind);
      }
      return value.constant == 0 && base->kind == value.kind ? base : &value;
    case Op::MarkCard:
      // Only null needs no card. A constant object is old, but may be unmarked and outlive the code that names it.
      if (value.stored()->isNumber(0) && value.stored()->kind == Kind::Ref) return nullptr;
      return base->op == Op::SlotAddress ? nullptr : &value;
    case Op::Load:
      if (isNonNull(base)) value.flags |= Value::kCannotFault;
      if (value.has(Value::kInvariant) && !value.isIndexed() && (base->op == Op::New || base->op == Op::NewVector)) {
        if (value.constant == 0) return base->operand(0);
        if (base->op == Op::NewVector && value.constant == types::object_layout::kLength) {
          return builder.emit(Op::Truncate, Kind::I32, {base->operand(1)}, Value::kNonNegative);
        }
      }
      return &value;
    default:
      if (value.stored()->op == Op::Narrow && sizeOf(value.storage) <= sizeOf(value.stored()->storage)) {
        value.operands[2] = value.stored()->operand(0);
      }
      return &value;
  }
}

// Promotion can reveal that a tested object was allocated here. A refusal is left to the runtime, since an
// IDynamicInterfaceCastable object has the last word.
Value* foldLookUp(Builder& builder, Value& value) {
  const Value* object = value.operand(1);
  const Value* key = value.operand(2);
  if (value.helper != vm::Helper::TestType || object->op != Op::New || !key->names(Symbol::Role::Type)) return &value;
  auto& allocated = object->operand(0)->symbol->as<types::Type>();
  return types::isCompatibleWith(allocated, key->symbol->as<types::Type>()) ? builder.int64(1) : &value;
}

}  // namespace

bool isNonNegative(const Value* value) {
  if (value->has(Value::kNonNegative)) return true;
  const auto isPositiveNumber = [](const Value* operand) { return operand->isNumber() && operand->constant > 0; };
  switch (value->op) {
    case Op::Constant: return value->isNumber() && value->constant >= 0;
    case Op::Compare: return true;
    case Op::Load:
    case Op::Narrow: return value->storage == Storage::U1 || value->storage == Storage::U2;
    case Op::Widen: return value->has(Value::kUnsigned);
    case Op::And: return isPositiveNumber(value->operand(1));
    case Op::Shr:
      return value->has(Value::kUnsigned) && isPositiveNumber(value->operand(1)) && value->operand(1)->constant < 32;
    default: return false;
  }
}

std::optional<bool> decide(Test& test) {
  if (isFloat(test.a->kind)) return {};
  if (test.a->op == Op::Constant) {
    if (test.b->op == Op::Constant) return holdsForIntegers(test.condition, test.a, test.b);
    test = {mirror(test.condition), test.b, test.a};
  }
  if (test.a == test.b) {
    const Value any;
    return holdsForIntegers(test.condition, &any, &any);
  }
  return test.b->isNumber(0) ? decideAgainstZero(test) : std::nullopt;
}

Value* fold(Builder& builder, Value& value) {
  switch (value.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr:
    case Op::RotateLeft: return foldBinary(builder, value);
    case Op::Neg:
    case Op::Not:
    case Op::Widen:
    case Op::Truncate: return foldUnary(builder, value);
    case Op::Narrow: return foldNarrow(builder, value);
    case Op::ToFloat: return foldToFloat(builder, value);
    case Op::ToInteger: return foldToInteger(builder, value);
    case Op::Reinterpret: return foldReinterpret(builder, value);
    case Op::Compare:
    case Op::Select:
    case Op::Check:
    case Op::Branch: return foldTest(builder, value);
    case Op::Address:
    case Op::Load:
    case Op::Store:
    case Op::MarkCard: return foldAccess(builder, value);
    case Op::NullCheck: return isNonNull(value.operand(0)) ? nullptr : &value;
    case Op::LookUp: return foldLookUp(builder, value);
    default: return &value;
  }
}

}  // namespace cilbridge::jit
