#include "jit/ir/encoding.h"
#include "jit/x64/emitter.h"

namespace cilbridge::jit {

namespace {

using x86::Inst::Id;

// An instruction's operands, with the first place kept for the result.
class OperandList {
 public:
  void add(const asmjit::Operand& operand) { operands_[count_++] = operand; }

  void emit(const Emitter& emitter, const Encoding& encoding, const asmjit::Operand& result) {
    if (encoding.immediate != Encoding::kNoImmediate) add(asmjit::Imm(encoding.immediate));
    operands_[0] = result;
    const size_t first = result.isNone() ? 1 : 0;
    emitter.a.emitOpArray(encoding.mnemonic, &operands_[first], count_ - first);
  }

 private:
  std::array<asmjit::Operand, asmjit::Globals::kMaxOpCount> operands_;
  size_t count_ = 1;
};

asmjit::Operand inRegister(const Emitter& emitter, const Value* operand) {
  return operandFor(emitter.registers.use(operand), operand->kind);
}

void emitWithResultFirst(const Emitter& emitter, const Value& value, const Encoding& encoding) {
  OperandList operands;
  for (size_t i = 0; i < value.operands.size(); i++) {
    const Value* operand = value.operand(i);
    if (encoding.form == Encoding::Form::Memory && i == encoding.detail) {
      operands.add(x86::ptr(emitter.use(operand)));
    } else if (encoding.form == Encoding::Form::Lanewise && i + 1 == value.operands.size()) {
      operands.add(emitter.useAny(operand));
    } else {
      operands.add(inRegister(emitter, operand));
    }
  }
  const bool hasResult = value.kind != Kind::Void;
  operands.emit(emitter, encoding, hasResult ? operandFor(emitter.registers.define(), value.kind) : asmjit::Operand());
}

void emitOverFirstOperand(const Emitter& emitter, const Value& value, const Encoding& encoding) {
  OperandList operands;
  for (const Value* operand : value.operands.subspan(1)) {
    const Register reg = emitter.registers.use(operand);
    operands.add(isXmm(reg) ? operandFor(reg, operand->kind) : gpOfSize(reg, encoding.detail));
  }
  operands.emit(emitter, encoding, operandFor(emitter.registers.defineAsCopyOf(value.operand(0)), value.kind));
}

void emitFlagsAsNumber(const Emitter& emitter, const Value& value) {
  const Flags flags = emitForFlags(emitter, value);
  const x86::Gp result = gp(emitter.registers.define());
  emitter.a.set(flags.code, result.r8());
  emitter.a.movzx(result.r32(), result.r8());
}

void emitWideQuotient(const Emitter& emitter, const Value& value, const Encoding& encoding) {
  RegisterAllocator& registers = emitter.registers;
  registers.reserve(Register::Rax);
  registers.reserve(Register::Rdx);
  const x86::Gp divisor = emitter.use(value.operand(2));
  emitter.writer.load(Register::Rax, registers.placeOf(value.operand(0)));
  emitter.writer.load(Register::Rdx, registers.placeOf(value.operand(1)));
  emitter.a.emit(encoding.mnemonic, gp(Register::Rdx, value.kind), gp(Register::Rax, value.kind), divisor);
  registers.defineIn(Register::Rax);
}

// The result, the indices and the mask must be three registers, and the mask is destroyed.
void emitGather(const Emitter& emitter, const Value& value, const Encoding& encoding) {
  RegisterAllocator& registers = emitter.registers;
  const x86::Gp base = emitter.use(value.operand(1));
  const x86::Vec indices = vectorRegister(registers.use(value.operand(2)), value.operand(2)->kind);
  const Place kept = registers.hold(value.operand(0));
  const Place mask = registers.hold(value.operand(3));
  const Register result = registers.defineApart();
  emitter.writer.load(result, kept);
  emitter.writer.load(kFloatScratch, mask);
  emitter.a.emit(encoding.mnemonic, vectorRegister(result, value.kind), x86::ptr(base, indices, encoding.detail),
                 vectorRegister(kFloatScratch, value.kind));
}

void emitMaskedBytes(const Emitter& emitter, const Value& value) {
  emitter.registers.reserve(Register::Rdi);
  const x86::Xmm source = emitter.useXmm(value.operand(0));
  const x86::Xmm mask = emitter.useXmm(value.operand(1));
  emitter.writer.load(Register::Rdi, emitter.registers.placeOf(value.operand(2)));
  emitter.a.emit(Id::kIdVmaskmovdqu, source, mask, x86::ptr(x86::rdi));
}

}  // namespace

void emitMachine(const Emitter& emitter, const Value& value) {
  const Encoding encoding = encodingOf(value);
  switch (encoding.form) {
    case Encoding::Form::Registers:
    case Encoding::Form::Lanewise:
    case Encoding::Form::Memory: return emitWithResultFirst(emitter, value, encoding);
    case Encoding::Form::InPlace: return emitOverFirstOperand(emitter, value, encoding);
    case Encoding::Form::Flags: return emitFlagsAsNumber(emitter, value);
    case Encoding::Form::WideQuotient: return emitWideQuotient(emitter, value, encoding);
    case Encoding::Form::Gather: return emitGather(emitter, value, encoding);
    case Encoding::Form::MaskedBytes: return emitMaskedBytes(emitter, value);
  }
}

}  // namespace cilbridge::jit
