#include <utility>

#include "jit/x64/emitter.h"
#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

using x86::Inst::Id;

Id bySize(Kind kind, Id ofFloat, Id ofDouble) { return kind == Kind::F32 ? ofFloat : ofDouble; }

// For an instruction that overwrites its first operand.
void emitTwoAddress(const Emitter& emitter, const Value& value, Id id, bool commutes) {
  RegisterAllocator& registers = emitter.registers;
  const Value* left = value.operand(0);
  const Value* right = value.operand(1);
  if (commutes && !registers.diesHere(left) && registers.diesHere(right)) std::swap(left, right);
  const asmjit::Operand source = emitter.useAny(right);
  emitter.a.emit(id, gp(registers.defineAsCopyOf(left), value.kind), source);
}

// The registers for the result and for the first operand, which are the same without AVX.
std::pair<x86::Xmm, x86::Xmm> defineFloatFrom(const Emitter& emitter, const Value* operand) {
  if (emitter.graph.features.hasVectors) {
    const x86::Xmm source = emitter.useXmm(operand);
    return {xmm(emitter.registers.define()), source};
  }
  const x86::Xmm result = xmm(emitter.registers.defineAsCopyOf(operand));
  return {result, result};
}

void emitFloatBinary(const Emitter& emitter, const Value& value, Id id, bool commutes) {
  const Value* left = value.operand(0);
  const Value* right = value.operand(1);
  if (commutes && !emitter.registers.diesHere(left) && emitter.registers.diesHere(right)) std::swap(left, right);
  const asmjit::Operand source = emitter.useAny(right);
  const auto [result, first] = defineFloatFrom(emitter, left);
  emitter.writer.sse(id, result, first, source);
}

void emitFloatUnary(const Emitter& emitter, const Value& value, Id id) {
  const auto [result, source] = defineFloatFrom(emitter, value.operand(0));
  emitter.writer.sse(id, result, source, source);
}

void emitAdd(const Emitter& emitter, const Value& value) {
  const Value* left = value.operand(0);
  const Value* right = value.operand(1);
  if (emitter.registers.diesHere(left) || emitter.registers.diesHere(right) ||
      (right->isFloating() && !isImmediate(right))) {
    return emitTwoAddress(emitter, value, Id::kIdAdd, true);
  }
  const x86::Gp base = emitter.use(left).r64();
  const x86::Mem sum =
      isImmediate(right) ? x86::ptr(base, int32_t(right->constant)) : x86::ptr(base, emitter.use(right).r64());
  emitter.a.lea(gp(emitter.registers.define(), value.kind), sum);
}

void emitMultiply(const Emitter& emitter, const Value& value) {
  if (!isImmediate(value.operand(1))) return emitTwoAddress(emitter, value, Id::kIdImul, true);
  const x86::Gp source = emitter.use(value.operand(0));
  emitter.a.imul(gp(emitter.registers.define(), value.kind), source, value.operand(1)->constant);
}

// For mul, imul, div and idiv, which work on rax and rdx.
void emitWithAccumulator(const Emitter& emitter, const Value& value, Id id, Register result) {
  RegisterAllocator& registers = emitter.registers;
  x86::Assembler& a = emitter.a;
  registers.reserve(Register::Rax);
  registers.reserve(Register::Rdx);
  const x86::Gp right = emitter.use(value.operand(1));
  emitter.writer.load(Register::Rax, registers.placeOf(value.operand(0)));
  if (id == Id::kIdDiv) a.xor_(x86::edx, x86::edx);
  if (id == Id::kIdIdiv) isWide(value.kind) ? a.cqo() : a.cdq();
  a.emit(id, gp(Register::Rdx, value.kind), gp(Register::Rax, value.kind), right);
  registers.defineIn(result);
}

void emitShift(const Emitter& emitter, const Value& value, Id id) {
  const Value* count = value.operand(1);
  if (!count->isNumber() && id != Id::kIdRol && emitter.graph.features.hasVectors) {
    const x86::Gp shifted = emitter.use(value.operand(0));
    const x86::Gp anyCount = gp(emitter.registers.use(count), value.kind);
    const Id withAnyCount = id == Id::kIdShl ? Id::kIdShlx : id == Id::kIdShr ? Id::kIdShrx : Id::kIdSarx;
    emitter.a.emit(withAnyCount, gp(emitter.registers.define(), value.kind), shifted, anyCount);
    return;
  }
  asmjit::Operand amount = x86::cl;
  if (count->isNumber()) {
    amount = asmjit::Imm(count->constant & (isWide(value.kind) ? 63 : 31));
  } else {
    emitter.registers.reserve(Register::Rcx);
    emitter.writer.load(Register::Rcx, emitter.registers.placeOf(count));
  }
  emitter.a.emit(id, gp(emitter.registers.defineAsCopyOf(value.operand(0)), value.kind), amount);
}

void emitInPlace(const Emitter& emitter, const Value& value, Id id) {
  emitter.a.emit(id, gp(emitter.registers.defineAsCopyOf(value.operand(0)), value.kind));
}

void emitBitScan(const Emitter& emitter, const Value& value, Id id) {
  const Value* operand = value.operand(0);
  const x86::Gp result = gp(emitter.registers.defineAsCopyOf(operand), operand->kind);
  emitter.a.emit(id, result, result);
}

void emitChecked(const Emitter& emitter, const Value& value) {
  const bool isUnsigned = value.has(Value::kUnsigned);
  if (value.op != Op::CheckedMul) {
    emitTwoAddress(emitter, value, value.op == Op::CheckedAdd ? Id::kIdAdd : Id::kIdSub, value.op == Op::CheckedAdd);
  } else if (isUnsigned) {
    emitWithAccumulator(emitter, value, Id::kIdMul, Register::Rax);
  } else {
    emitMultiply(emitter, value);
  }
  emitter.a.j(isUnsigned ? x86::CondCode::kC : x86::CondCode::kO, emitter.writer.faultLabel(vm::Fault::Overflow));
}

void emitSignOperation(const Emitter& emitter, const Value& value) {
  const uint64_t sign = uint64_t{1} << (isWide(value.kind) ? 63 : 31);
  const Value mask{.kind = value.kind, .constant = int64_t(value.op == Op::Neg ? sign : sign - 1)};
  const auto [result, source] = defineFloatFrom(emitter, value.operand(0));
  emitter.writer.load(kFloatScratch, {.floating = &mask});
  emitter.writer.sse(value.op == Op::Neg ? Id::kIdXorps : Id::kIdAndps, result, source, xmm(kFloatScratch));
}

void emitFloatArithmetic(const Emitter& emitter, const Value& value) {
  const Kind kind = value.kind;
  switch (value.op) {
    case Op::Add: return emitFloatBinary(emitter, value, bySize(kind, Id::kIdAddss, Id::kIdAddsd), true);
    case Op::Sub: return emitFloatBinary(emitter, value, bySize(kind, Id::kIdSubss, Id::kIdSubsd), false);
    case Op::Mul: return emitFloatBinary(emitter, value, bySize(kind, Id::kIdMulss, Id::kIdMulsd), true);
    case Op::Div: return emitFloatBinary(emitter, value, bySize(kind, Id::kIdDivss, Id::kIdDivsd), false);
    case Op::Sqrt: return emitFloatUnary(emitter, value, bySize(kind, Id::kIdSqrtss, Id::kIdSqrtsd));
    default: return emitSignOperation(emitter, value);
  }
}

void emitToFloat(const Emitter& emitter, const Value& value) {
  const Value* operand = value.operand(0);
  if (isFloat(operand->kind))
    return emitFloatUnary(emitter, value, bySize(value.kind, Id::kIdCvtsd2ss, Id::kIdCvtss2sd));
  const x86::Gp source = emitter.use(operand);
  const Register result = emitter.registers.define();
  emitter.writer.clear(result);  // or the conversion waits for the register's last value
  emitter.writer.sse(bySize(value.kind, Id::kIdCvtsi2ss, Id::kIdCvtsi2sd), xmm(result), xmm(result), source);
}

// The processor gives the lowest integer for NaN and for anything out of range, which is right only below the range.
void emitToInteger(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const Kind from = value.operand(0)->kind;
  const x86::Xmm source = emitter.useXmm(value.operand(0));
  const x86::Gp result = gp(emitter.registers.define(), value.kind);
  const asmjit::Label done = a.newLabel();
  emitter.writer.sse(bySize(from, Id::kIdCvttss2si, Id::kIdCvttsd2si), result, source);
  a.cmp(result, 1);
  a.jo(emitter.writer.outOfLine([&a, &writer = emitter.writer, from, source, result, done] {
    const asmjit::Label isNaN = a.newLabel();
    writer.clear(kFloatScratch);
    writer.sse(bySize(from, Id::kIdUcomiss, Id::kIdUcomisd), source, xmm(kFloatScratch));
    a.jp(isNaN);
    a.jb(done);
    a.not_(result);
    a.jmp(done);
    a.bind(isNaN);
    a.xor_(result, result);
    a.jmp(done);
  }));
  a.bind(done);
}

}  // namespace

void emitArithmetic(const Emitter& emitter, const Value& value) {
  if (isFloat(value.kind)) return emitFloatArithmetic(emitter, value);
  const bool isUnsigned = value.has(Value::kUnsigned);
  switch (value.op) {
    case Op::Add: return emitAdd(emitter, value);
    case Op::Sub: return emitTwoAddress(emitter, value, Id::kIdSub, false);
    case Op::And: return emitTwoAddress(emitter, value, Id::kIdAnd, true);
    case Op::Or: return emitTwoAddress(emitter, value, Id::kIdOr, true);
    case Op::Xor: return emitTwoAddress(emitter, value, Id::kIdXor, true);
    case Op::Mul: return emitMultiply(emitter, value);
    case Op::MulHigh: return emitWithAccumulator(emitter, value, isUnsigned ? Id::kIdMul : Id::kIdImul, Register::Rdx);
    case Op::Div: return emitWithAccumulator(emitter, value, isUnsigned ? Id::kIdDiv : Id::kIdIdiv, Register::Rax);
    case Op::Rem: return emitWithAccumulator(emitter, value, isUnsigned ? Id::kIdDiv : Id::kIdIdiv, Register::Rdx);
    case Op::Shl: return emitShift(emitter, value, Id::kIdShl);
    case Op::Shr: return emitShift(emitter, value, isUnsigned ? Id::kIdShr : Id::kIdSar);
    case Op::RotateLeft: return emitShift(emitter, value, Id::kIdRol);
    case Op::Neg: return emitInPlace(emitter, value, Id::kIdNeg);
    case Op::Not: return emitInPlace(emitter, value, Id::kIdNot);
    case Op::ByteSwap: return emitInPlace(emitter, value, Id::kIdBswap);
    case Op::HighestBit: return emitBitScan(emitter, value, Id::kIdBsr);
    case Op::LowestBit: return emitBitScan(emitter, value, Id::kIdBsf);
    case Op::CheckedAdd:
    case Op::CheckedSub:
    case Op::CheckedMul: return emitChecked(emitter, value);
    default: internalError(fmt::format("{} has no machine code", nameOf(value.op)));
  }
}

void emitConversion(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const Value* operand = value.operand(0);
  if (value.op == Op::ToFloat) return emitToFloat(emitter, value);
  if (value.op == Op::ToInteger) return emitToInteger(emitter, value);
  if (value.op == Op::Reinterpret || (value.op == Op::Widen && value.has(Value::kUnsigned))) {
    if (value.kind != Kind::I32) {
      emitter.registers.defineAsCopyOf(operand);
      return;
    }
    const x86::Xmm source = emitter.useXmm(operand);
    emitter.writer.sse(Id::kIdMovd, gp(emitter.registers.define()).r32(), source);
    return;
  }
  const Register source = emitter.registers.use(operand);
  const x86::Gp result = gp(emitter.registers.define(), value.kind);
  if (value.op == Op::Narrow) {
    const bool isSigned = value.storage == Storage::I1 || value.storage == Storage::I2;
    a.emit(isSigned ? Id::kIdMovsx : Id::kIdMovzx, result, gpOfSize(source, sizeOf(value.storage)));
  } else {
    a.emit(value.op == Op::Widen ? Id::kIdMovsxd : Id::kIdMov, result, gp(source).r32());
  }
}

}  // namespace cilbridge::jit
