#include "jit/ir/encoding.h"
#include "jit/x64/emitter.h"

namespace cilbridge::jit {

namespace {

using x86::CondCode;
using x86::Inst::Id;

// In the order of Condition.
constexpr CondCode kIntegerCodes[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,  CondCode::kLE, CondCode::kG,
                                      CondCode::kGE, CondCode::kB,  CondCode::kBE, CondCode::kA,  CondCode::kAE};

// Unordered operands set the flags as "below" does, so every test is turned into above or below.
Flags emitFloatTest(const Emitter& emitter, Test test) {
  using enum Condition;
  if (test.condition == Lt || test.condition == Le || test.condition == GtUn || test.condition == GeUn) {
    test = {mirror(test.condition), test.b, test.a};
  }
  const x86::Xmm left = emitter.useXmm(test.a);
  emitter.writer.sse(test.a->kind == Kind::F32 ? Id::kIdUcomiss : Id::kIdUcomisd, left, emitter.useAny(test.b));
  if (test.condition == Gt) return {CondCode::kA};
  if (test.condition == Ge) return {CondCode::kAE};
  return {kIntegerCodes[size_t(test.condition)], test.condition == Eq || test.condition == Ne};
}

}  // namespace

Flags emitTest(const Emitter& emitter, Test test) {
  if (isFloat(test.a->kind)) return emitFloatTest(emitter, test);
  const x86::Gp left = emitter.use(test.a);
  if (test.b->isNumber(0)) {
    emitter.a.test(left, left);
  } else {
    emitter.a.emit(Id::kIdCmp, left, emitter.useAny(test.b));
  }
  return {kIntegerCodes[size_t(test.condition)]};
}

bool canGoStraightToFlags(const Value& value) { return value.op == Op::And || readsFlags(value); }

Flags emitForFlags(const Emitter& emitter, const Value& value) {
  const asmjit::Operand left = operandFor(emitter.registers.use(value.operand(0)), value.operand(0)->kind);
  const asmjit::Operand right = emitter.useAny(value.operand(1));
  if (value.op == Op::And) {
    right.isMem() ? emitter.a.emit(Id::kIdTest, right, left) : emitter.a.emit(Id::kIdTest, left, right);
    return {CondCode::kNZ};
  }
  emitter.a.emit(encodingOf(value).mnemonic, left, right);
  return {CondCode(encodingOf(value).detail)};
}

void emitJumpIf(const Emitter& emitter, Flags flags, const asmjit::Label& target) {
  x86::Assembler& a = emitter.a;
  if (!flags.isFloatEquality) {
    a.j(flags.code, target);
    return;
  }
  const asmjit::Label next = a.newLabel();
  a.jp(flags.code == CondCode::kE ? next : target);
  a.j(flags.code, target);
  a.bind(next);
}

void emitCompare(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const Flags flags = emitTest(emitter, testOf(value));
  const x86::Gp result = gp(emitter.registers.define());
  a.set(flags.code, result.r8());
  if (flags.isFloatEquality) {
    const bool isEqual = flags.code == CondCode::kE;
    a.set(isEqual ? CondCode::kNP : CondCode::kP, x86::r11b);
    a.emit(isEqual ? Id::kIdAnd : Id::kIdOr, result.r8(), x86::r11b);
  }
  a.movzx(result.r32(), result.r8());
}

void emitSelect(const Emitter& emitter, const Value& value) {
  // Loading zero would change the flags, so both choices are loaded first.
  emitter.writer.load(Register::R10, emitter.registers.placeOf(value.operand(2)));
  const Place ifNot{emitter.registers.use(value.operand(3))};
  const Flags flags = emitTest(emitter, testOf(value));
  const Register result = emitter.registers.define();
  emitter.writer.load(result, ifNot);
  if (flags.isFloatEquality) {
    // For unordered operands, both registers come to hold the choice for unequal ones.
    flags.code == CondCode::kE ? emitter.a.cmovp(x86::r10, gp(result)) : emitter.a.cmovp(gp(result), x86::r10);
  }
  emitter.a.cmov(flags.code, gp(result), x86::r10);
}

void emitCheck(const Emitter& emitter, const Value& value) {
  Test fails = testOf(value);
  fails.condition = negate(fails.condition, fails.a->kind);
  emitJumpIf(emitter, emitTest(emitter, fails), emitter.writer.faultLabel(vm::Fault(value.constant)));
}

}  // namespace cilbridge::jit
