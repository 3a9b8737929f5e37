// The multipliers are those of Granlund and Montgomery, "Division by Invariant Integers using Multiplication".

#include <bit>

#include "jit/ir/builder.h"
#include "jit/ir/folding.h"
#include "jit/passes/passes.h"

namespace cilbridge::jit {

namespace {

__extension__ using Uint128 = unsigned __int128;

int ceilingLog2(uint64_t divisor) { return int(std::bit_width(divisor - 1)); }

Value* multiplyHigh(Builder& builder, Value* a, Uint128 multiplier, unsigned flags) {
  return builder.binaryWith(Op::MulHigh, a, int64_t(uint64_t(multiplier)), flags);
}

Value* unsignedQuotient(Builder& builder, Value* a, uint64_t divisor) {
  const int log = ceilingLog2(divisor);
  if (std::has_single_bit(divisor)) return builder.binaryWith(Op::Shr, a, log, Value::kUnsigned);
  if (a->kind == Kind::I32) {
    Value* high = multiplyHigh(builder, builder.widen(a, true), UINT64_MAX / divisor + 1, Value::kUnsigned);
    return builder.emit(Op::Truncate, Kind::I32, {high});
  }
  const Uint128 multiplier = (((Uint128{1} << log) - divisor) << 64) / divisor + 1;
  Value* high = multiplyHigh(builder, a, multiplier, Value::kUnsigned);
  Value* half = builder.binaryWith(Op::Shr, builder.binary(Op::Sub, a, high), 1, Value::kUnsigned);
  return builder.binaryWith(Op::Shr, builder.binary(Op::Add, half, high), log - 1, Value::kUnsigned);
}

Value* signedQuotient(Builder& builder, Value* a, uint64_t divisor) {
  const int log = ceilingLog2(divisor);
  const int width = isWide(a->kind) ? 64 : 32;
  Value* sign = builder.binaryWith(Op::Shr, a, width - 1);
  if (std::has_single_bit(divisor)) {
    Value* bias = builder.binaryWith(Op::Shr, sign, width - log, Value::kUnsigned);
    return builder.binaryWith(Op::Shr, builder.binary(Op::Add, a, bias), log);
  }
  const Uint128 multiplier = (Uint128{1} << (width - 1 + log)) / divisor + 1;
  Value* floor = nullptr;
  if (a->kind == Kind::I32) {
    Value* product = builder.binaryWith(Op::Mul, builder.widen(a, false), int64_t(multiplier));
    floor = builder.emit(Op::Truncate, Kind::I32, {builder.binaryWith(Op::Shr, product, width - 1 + log)});
  } else {
    floor = builder.binaryWith(Op::Shr, builder.binary(Op::Add, multiplyHigh(builder, a, multiplier, 0), a), log - 1);
  }
  return builder.binary(Op::Sub, floor, sign);
}

bool dividesByConstant(const Value* value) {
  return (value->op == Op::Div || value->op == Op::Rem) && isInteger(value->kind) && value->operand(1)->isNumber() &&
         value->operand(1)->constant > 1;
}

Value* reduce(Builder& builder, const Value& division) {
  Value* a = resolve(division.operand(0));
  const int64_t divisor = division.operand(1)->constant;
  const bool isUnsigned = division.has(Value::kUnsigned) || isNonNegative(a);
  if (division.op == Op::Rem && isUnsigned && std::has_single_bit(uint64_t(divisor))) {
    return builder.binaryWith(Op::And, a, divisor - 1);
  }
  Value* quotient = isUnsigned ? unsignedQuotient(builder, a, divisor) : signedQuotient(builder, a, divisor);
  return division.op == Op::Div ? quotient : builder.binary(Op::Sub, a, builder.binaryWith(Op::Mul, quotient, divisor));
}

}  // namespace

void reduceDivisions(Graph& graph) {
  Builder builder(graph);
  for (Block* block : graph.blocks) {
    if (std::none_of(block->values.begin(), block->values.end(), dividesByConstant)) continue;
    const std::vector<Value*> old(block->values.begin(), block->values.end());
    block->values.clear();
    builder.block = block;
    for (Value* value : old) {
      builder.position = value->position;
      if (dividesByConstant(value)) {
        value->replacement = reduce(builder, *value);
      } else {
        block->values.push_back(value);
      }
    }
  }
  graph.applyReplacements();
}

}  // namespace cilbridge::jit
