// ECMA-335 III.1.5, the operand type tables.

#include "runtime/verifier/instructions.h"
#include "runtime/verifier/raw_memory.h"

namespace cilbridge::verifier {

namespace {

bool takesFloats(Opcode opcode) {
  using enum Opcode;
  return opcode == Add || opcode == Sub || opcode == Mul || opcode == Div || opcode == Rem;
}

std::optional<Kind> commonKindOf(const Value& left, const Value& right) {
  if (left.isNumber() && left.kind == right.kind) return left.kind;
  if (left.isIndex() && right.isIndex()) return Kind::NativeInt;
  return std::nullopt;
}

std::optional<Value> addressArithmetic(Opcode opcode, const Value& left, const Value& right) {
  const bool adds = opcode == Opcode::Add || opcode == Opcode::AddOvfUn;
  const bool subtracts = opcode == Opcode::Sub || opcode == Opcode::SubOvfUn;
  if (left.kind == Kind::Address && right.isIndex() && (adds || subtracts)) return addressOf(*left.type);
  if (left.isIndex() && right.kind == Kind::Address && adds) return addressOf(*right.type);
  if (left.kind == Kind::Address && right.kind == Kind::Address && subtracts) return Value{.kind = Kind::NativeInt};
  return std::nullopt;
}

void refuseOperands(Frame& frame, const Value& left, const Value& right, bool isCorrect) {
  if (!isCorrect && !left.isGeneric() && !right.isGeneric()) {
    frame.invalid("expected two numbers of one type, found {} and {}", describe(left), describe(right));
  }
  if (frame.finding) return;
  frame.unverifiable("expected two numbers of one type, found {} and {}", describe(left), describe(right));
}

// References have no order, but compilers test one against null with the unsigned comparisons.
bool mayCompareReferences(Opcode opcode, const Value& left, const Value& right) {
  using enum Opcode;
  if (opcode == Beq || opcode == BneUn || opcode == Ceq || opcode == CgtUn) return true;
  const bool isUnsigned = opcode == CltUn || (opcode >= BgeUn && opcode <= BltUn);
  return isUnsigned && (left.kind == Kind::Null || right.kind == Kind::Null);
}

}  // namespace

void runBinary(Frame& frame) {
  const Opcode opcode = frame.instruction.opcode;
  if (opcode == Opcode::Add && tryAdvanceInStackBlock(frame)) return;
  const Value right = frame.pop();
  const Value left = frame.pop();
  const std::optional<Kind> kind = commonKindOf(left, right);
  if (kind && (kind != Kind::Float || takesFloats(opcode))) {
    const bool multiplies = opcode == Opcode::Mul || opcode == Opcode::MulOvfUn;
    return frame.push({.kind = *kind, .extent = multiplies ? productOf(left, right, opcode) : std::nullopt});
  }
  if (kind) frame.invalid("expected integers, found floats");
  const std::optional<Value> address = addressArithmetic(opcode, left, right);
  refuseOperands(frame, left, right, address.has_value());
  frame.push(address.value_or(left));
}

void runShift(Frame& frame) {
  frame.popIndex();
  const Value shifted = frame.pop();
  if (!shifted.isInteger()) frame.wrongKind("an integer", shifted);
  frame.push({.kind = shifted.kind, .type = shifted.type});
}

void runUnary(Frame& frame) {
  const Opcode opcode = frame.instruction.opcode;
  const Value operand = frame.pop();
  if (opcode == Opcode::Neg && !operand.isNumber()) frame.wrongKind("a number", operand);
  if (opcode == Opcode::Not && !operand.isInteger()) frame.wrongKind("an integer", operand);
  if (opcode == Opcode::Ckfinite && operand.kind != Kind::Float) frame.wrongKind("float", operand);
  frame.push({.kind = operand.kind, .type = operand.type});
}

void runConversion(Frame& frame, Kind result) {
  const Value operand = frame.pop();
  if (!operand.isNumber()) {
    const bool isPointer = operand.kind != Kind::Struct && (result == Kind::NativeInt || result == Kind::Int64);
    frame.mismatch(isPointer || operand.isGeneric() ? Fit::Unverifiable : Fit::Invalid, "a number", operand);
  }
  const bool keepsValue =
      operand.isIndex() && (frame.instruction.opcode == Opcode::ConvU || frame.instruction.opcode == Opcode::ConvI);
  frame.push({.kind = result, .extent = keepsValue ? operand.extent : std::nullopt});
}

void popCondition(Frame& frame) {
  const Value condition = frame.pop();
  if (condition.kind == Kind::Float || condition.kind == Kind::Struct)
    frame.wrongKind("an integer or a reference", condition);
}

void popComparands(Frame& frame) {
  const Value right = frame.pop();
  const Value left = frame.pop();
  if (commonKindOf(left, right) || (left.kind == Kind::Address && right.kind == Kind::Address)) return;
  if (left.isReference() && right.isReference()) {
    if (!mayCompareReferences(frame.instruction.opcode, left, right)) frame.invalid("object references have no order");
    return;
  }
  const auto isPointer = [](const Value& value) {
    return value.kind == Kind::Address || value.kind == Kind::NativeInt;
  };
  refuseOperands(frame, left, right, isPointer(left) && isPointer(right));
}

}  // namespace cilbridge::verifier
