#pragma once

// Machine code for single instructions, a file for each group.

#include "jit/ir/folding.h"
#include "jit/x64/register_allocator.h"

namespace cilbridge::jit {

struct Emitter {
  const Graph& graph;
  FrameLayout& frame;
  CodeWriter& writer;
  x86::Assembler& a;
  RegisterAllocator& registers;

  x86::Gp use(const Value* operand) const { return gp(registers.use(operand), operand->kind); }
  x86::Xmm useXmm(const Value* operand) const { return xmm(registers.use(operand)); }
  // An immediate or a memory operand where the value is one already, else a register. May load r11.
  asmjit::Operand useAny(const Value* operand) const;
};

bool isImmediate(const Value* value);

// emit_comparisons.cpp
struct Flags {
  x86::CondCode code;
  bool isFloatEquality = false;  // then parity means unordered, which the code alone would take for equal
};
Flags emitTest(const Emitter& emitter, Test test);
bool canGoStraightToFlags(const Value& value);
Flags emitForFlags(const Emitter& emitter, const Value& value);  // whether it is nonzero, in place of its result
void emitJumpIf(const Emitter& emitter, Flags flags, const asmjit::Label& target);
void emitCompare(const Emitter& emitter, const Value& value);
void emitSelect(const Emitter& emitter, const Value& value);
void emitCheck(const Emitter& emitter, const Value& value);

// emit_arithmetic.cpp
void emitArithmetic(const Emitter& emitter, const Value& value);
void emitConversion(const Emitter& emitter, const Value& value);

// emit_memory.cpp
void emitMemoryOperation(const Emitter& emitter, const Value& value);
void writeBlockCopy(CodeWriter& writer, const x86::Mem& to, const x86::Mem& from, uint32_t size);  // uses r11 and xmm15
void writeBlockZero(CodeWriter& writer, const x86::Mem& to, uint32_t size);

// emit_machine.cpp
void emitMachine(const Emitter& emitter, const Value& value);

// emit_helper_calls.cpp
void emitHelperCall(const Emitter& emitter, const Value& value);

// emit_calls.cpp
void emitPrologue(const Emitter& emitter, bool probes);  // a frame of a page or more has to
void emitLanding(const Emitter& emitter, bool isFilter);
void emitIncoming(const Emitter& emitter, const Value& value);
void emitStackAllocate(const Emitter& emitter, const Value& value);
void emitCall(const Emitter& emitter, const Value& value);
void emitTailCall(const Emitter& emitter, const Value& value);
void emitReturn(const Emitter& emitter, const Value& value);
void emitEndFilter(const Emitter& emitter, const Value& value);

}  // namespace cilbridge::jit
