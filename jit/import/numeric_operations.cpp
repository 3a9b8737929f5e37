#include "jit/import/arithmetic.h"
#include "jit/import/conversions.h"
#include "jit/import/operations.h"

namespace cilbridge::jit {

namespace {

using metadata::Opcode;

struct BinaryForm {
  Op op;
  bool isUnsigned = false;
};

std::optional<BinaryForm> binaryFormOf(Opcode opcode) {
  switch (opcode) {
    case Opcode::Add: return {{Op::Add}};
    case Opcode::Sub: return {{Op::Sub}};
    case Opcode::Mul: return {{Op::Mul}};
    case Opcode::Div: return {{Op::Div}};
    case Opcode::DivUn: return {{Op::Div, true}};
    case Opcode::Rem: return {{Op::Rem}};
    case Opcode::RemUn: return {{Op::Rem, true}};
    case Opcode::And: return {{Op::And}};
    case Opcode::Or: return {{Op::Or}};
    case Opcode::Xor: return {{Op::Xor}};
    case Opcode::Shl: return {{Op::Shl}};
    case Opcode::Shr: return {{Op::Shr}};
    case Opcode::ShrUn: return {{Op::Shr, true}};
    case Opcode::AddOvf: return {{Op::CheckedAdd}};
    case Opcode::AddOvfUn: return {{Op::CheckedAdd, true}};
    case Opcode::SubOvf: return {{Op::CheckedSub}};
    case Opcode::SubOvfUn: return {{Op::CheckedSub, true}};
    case Opcode::MulOvf: return {{Op::CheckedMul}};
    case Opcode::MulOvfUn: return {{Op::CheckedMul, true}};
    default: return {};
  }
}

std::optional<Condition> comparedBy(Opcode opcode) {
  switch (opcode) {
    case Opcode::Ceq: return Condition::Eq;
    case Opcode::Cgt: return Condition::Gt;
    case Opcode::CgtUn: return Condition::GtUn;
    case Opcode::Clt: return Condition::Lt;
    case Opcode::CltUn: return Condition::LtUn;
    default: return {};
  }
}

// The three instructions that convert to one integer type.
struct ConversionFamily {
  Opcode unchecked;
  Opcode fromSigned;
  Opcode fromUnsigned;
  IntegerType target;
};

constexpr ConversionFamily kConversions[] = {
    {Opcode::ConvI4, Opcode::ConvOvfI4, Opcode::ConvOvfI4Un, {32, false}},
    {Opcode::ConvI, Opcode::ConvOvfI, Opcode::ConvOvfIUn, {64, false}},
    {Opcode::ConvU, Opcode::ConvOvfU, Opcode::ConvOvfUUn, {64, true}},
    {Opcode::ConvI8, Opcode::ConvOvfI8, Opcode::ConvOvfI8Un, {64, false}},
    {Opcode::ConvU8, Opcode::ConvOvfU8, Opcode::ConvOvfU8Un, {64, true}},
    {Opcode::ConvU4, Opcode::ConvOvfU4, Opcode::ConvOvfU4Un, {32, true}},
    {Opcode::ConvI2, Opcode::ConvOvfI2, Opcode::ConvOvfI2Un, {16, false}},
    {Opcode::ConvU2, Opcode::ConvOvfU2, Opcode::ConvOvfU2Un, {16, true}},
    {Opcode::ConvI1, Opcode::ConvOvfI1, Opcode::ConvOvfI1Un, {8, false}},
    {Opcode::ConvU1, Opcode::ConvOvfU1, Opcode::ConvOvfU1Un, {8, true}},
};

// Null if the instruction is not a unary one.
Value* importUnary(Frame& frame, Opcode opcode) {
  Context& context = frame.context;
  switch (opcode) {
    case Opcode::Neg: return unaryOperation(context, Op::Neg, frame.pop());
    case Opcode::Not: return unaryOperation(context, Op::Not, frame.pop());
    case Opcode::Ckfinite: return checkFinite(context, frame.pop());
    case Opcode::ConvR4: return convertToFloat(context, frame.pop(), Kind::F32, false);
    case Opcode::ConvR8: return convertToFloat(context, frame.pop(), Kind::F64, false);
    case Opcode::ConvRUn: {
      // Going through a double on the way to a float would round twice.
      const std::optional<metadata::Instruction> next = frame.peek();
      return convertToFloat(context, frame.pop(), next && next->opcode == Opcode::ConvR4 ? Kind::F32 : Kind::F64, true);
    }
    default: break;
  }
  for (const ConversionFamily& family : kConversions) {
    if (opcode == family.unchecked) return convertToInteger(context, frame.pop(), family.target);
    if (opcode == family.fromSigned || opcode == family.fromUnsigned) {
      return convertChecked(context, frame.pop(), family.target, opcode == family.fromUnsigned);
    }
  }
  return nullptr;
}

}  // namespace

bool importNumericOperation(Frame& frame, const metadata::Instruction& instruction) {
  Context& context = frame.context;
  if (const std::optional<BinaryForm> form = binaryFormOf(instruction.opcode)) {
    const Operand right = frame.pop();
    frame.push(binaryOperation(context, form->op, form->isUnsigned, frame.pop(), right));
  } else if (const std::optional<Condition> condition = comparedBy(instruction.opcode)) {
    const Operand right = frame.pop();
    frame.push(context.builder.compare(comparison(context, *condition, frame.pop(), right)));
  } else if (Value* result = importUnary(frame, instruction.opcode)) {
    frame.push(result);
  } else {
    return false;
  }
  return true;
}

}  // namespace cilbridge::jit
