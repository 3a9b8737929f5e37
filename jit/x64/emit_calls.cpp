#include "jit/x64/emitter.h"
#include "jit/x64/parallel_move.h"

namespace cilbridge::jit {

namespace {

using types::Convention;
using vm::ThreadContext;

constexpr int32_t kWord = 8;
constexpr int32_t kStackAlignmentBytes = 16;

void loadFrameBottom(const Emitter& emitter, const x86::Gp& to) {
  emitter.a.lea(to, x86::ptr(x86::rbp, INT32_MIN));
  emitter.writer.patchWithFrameSize();
}

// Lowers rsp to r11 a page at a time, so that it cannot step over the stack's guard.
void descendProbing(x86::Assembler& a) {
  const asmjit::Label again = a.newLabel();
  a.bind(again);
  a.test(x86::ptr(x86::rsp), x86::eax);
  a.sub(x86::rsp, kPage);
  a.cmp(x86::rsp, x86::r11);
  a.ja(again);
  a.mov(x86::rsp, x86::r11);
}

void saveStackPointer(const Emitter& emitter) {
  if (const std::optional<int32_t> offset = emitter.frame.savedStackPointer())
    emitter.a.mov(x86::ptr(x86::rbp, *offset), x86::rsp);
}

// The target goes to `targetRegister`, unless that is None.
void placeOperands(const Emitter& emitter, const Value& value, Register targetRegister) {
  x86::Assembler& a = emitter.a;
  const CallPlan& plan = *value.plan;
  if (plan.stackSize >= kPage) {
    a.lea(x86::r11, x86::ptr(x86::rsp, -int32_t(plan.stackSize)));
    descendProbing(a);
  } else if (plan.stackSize != 0) {
    a.sub(x86::rsp, plan.stackSize);
  }

  std::vector<Move> moves;
  if (targetRegister != Register::None)
    moves.push_back({{targetRegister}, emitter.registers.placeOf(value.operand(0))});
  const std::span<Value* const> operands = value.operands.last(plan.locations.size());
  for (size_t i = 0; i < operands.size(); i++) {
    const Location& location = plan.locations[i];
    const Place place = emitter.registers.placeOf(operands[i]);
    const x86::Mem onStack = x86::ptr(x86::rsp, int32_t(location.stackOffset));
    if (location.reg != Register::None) {
      moves.push_back({{location.reg}, place});
    } else if (location.blockSize == 0) {
      emitter.writer.store(onStack, place);
    } else {
      emitter.writer.load(Register::R10, place);
      writeBlockCopy(emitter.writer, onStack, x86::ptr(x86::r10), location.blockSize);
    }
  }
  writeParallelMove(emitter.writer, std::move(moves));

  // SSE code, as in most native functions, is slow while the upper halves of the ymm registers are in use.
  const auto needsUpperHalf = [](const Value* operand) { return operand->kind == Kind::V256; };
  if (emitter.graph.mayHold(Kind::V256) && std::none_of(operands.begin(), operands.end(), needsUpperHalf)) {
    a.vzeroupper();
  }
}

bool isDirect(const Value& call) {
  return call.operand(0)->names(Symbol::Role::Entry) && call.plan->convention == Convention::Managed;
}

void setMode(x86::Assembler& a, vm::ThreadMode mode) {
  a.mov(threadField(offsetof(ThreadContext, mode), sizeof mode), uint32_t(mode));
}

// With the target in r10.
void callNativeCode(const Emitter& emitter, const CallPlan& plan) {
  x86::Assembler& a = emitter.a;
  CodeWriter& writer = emitter.writer;
  const asmjit::Label returned = a.newLabel();
  if (plan.convention != Convention::UnmanagedNoTransition) {
    a.lea(x86::r11, x86::ptr(returned));
    a.mov(threadField(offsetof(ThreadContext, exitFrame)), x86::rbp);
    a.mov(threadField(offsetof(ThreadContext, exitAddress)), x86::r11);
  }
  if (plan.convention == Convention::Unmanaged) setMode(a, vm::ThreadMode::Native);
  // For a variadic function.
  plan.sseRegisters == 0 ? a.xor_(x86::eax, x86::eax) : a.mov(x86::eax, plan.sseRegisters);
  a.call(x86::r10);
  a.bind(returned);
  writer.recordSafepoint(emitter.registers.liveRoots());

  if (plan.convention == Convention::Unmanaged) {
    const asmjit::Label resumed = a.newLabel();
    setMode(a, vm::ThreadMode::Managed);
    a.cmp(threadField(offsetof(ThreadContext, pollRequested), sizeof(uint32_t)), 0);
    a.jne(writer.outOfLine([&a, &writer, resumed] {
      writer.callHelper(vm::Helper::LeaveNative);
      a.jmp(resumed);
    }));
    a.bind(resumed);
  }
  if (plan.stackSize != 0) a.add(x86::rsp, plan.stackSize);
}

// Slides the outgoing arguments up over the incoming ones, and puts the return address under them.
void replaceFrame(x86::Assembler& a, int32_t incomingSize, int32_t outgoingSize) {
  const int32_t firstArgument = FrameLayout::kFirstStackArgument + incomingSize - outgoingSize;
  a.mov(x86::rbx, x86::ptr(x86::rbp, kWord));
  a.mov(x86::r12, x86::ptr(x86::rbp));
  for (int32_t offset = outgoingSize - kWord; offset >= 0; offset -= kWord) {
    a.mov(x86::r11, x86::ptr(x86::rsp, offset));
    a.mov(x86::ptr(x86::rbp, firstArgument + offset), x86::r11);
  }
  a.lea(x86::rsp, x86::ptr(x86::rbp, firstArgument));
  a.push(x86::rbx);
  a.mov(x86::rbp, x86::r12);
}

}  // namespace

void emitPrologue(const Emitter& emitter, bool probes) {
  x86::Assembler& a = emitter.a;
  a.push(x86::rbp);
  a.mov(x86::rbp, x86::rsp);
  loadFrameBottom(emitter, probes ? x86::r11 : x86::rsp);
  if (probes) descendProbing(a);
  const uint32_t zeroed = emitter.frame.zeroedSize();
  writeBlockZero(emitter.writer, x86::ptr(x86::rbp, -int32_t(zeroed)), zeroed);
  saveStackPointer(emitter);
}

void emitLanding(const Emitter& emitter, bool isFilter) {
  if (isFilter) {
    emitter.a.sub(x86::rsp, kWord);  // aligns the stack
  } else if (const std::optional<int32_t> offset = emitter.frame.savedStackPointer()) {
    emitter.a.mov(x86::rsp, x86::ptr(x86::rbp, *offset));
  } else {
    loadFrameBottom(emitter, x86::rsp);
  }
}

void emitIncoming(const Emitter& emitter, const Value& value) {
  if (value.reg == vm::kResultBuffer) return emitter.writer.load(emitter.registers.defineApart(), {value.reg});
  emitter.registers.defineIn(value.reg);
  // C++ may leave anything in the upper half, both as a caller and as a callee.
  const bool mayComeFromCpp = value.block == emitter.graph.entry || value.storage == Storage::Void;
  if (value.kind == Kind::I32 && mayComeFromCpp) emitter.a.mov(gp(value.reg).r32(), gp(value.reg).r32());
}

void emitStackAllocate(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const x86::Gp size = gp(emitter.registers.defineAsCopyOf(value.operand(0)));
  const asmjit::Label done = a.newLabel();
  a.test(size, size);
  a.jz(done);  // gives null, as in .NET
  a.mov(x86::r10, x86::rsp);
  a.mov(x86::r11, x86::rsp);
  a.sub(x86::r11, size);
  a.mov(size.r32(), 0);
  a.cmovb(x86::r11, size);  // more than there is: runs into the guard
  a.and_(x86::r11, -kStackAlignmentBytes);
  descendProbing(a);
  if (value.has(Value::kZeroed)) {
    const asmjit::Label again = a.newLabel();
    emitter.writer.clear(kFloatScratch);
    a.bind(again);
    a.sub(x86::r10, kStackAlignmentBytes);
    emitter.writer.sse(x86::Inst::kIdMovups, x86::ptr(x86::r10), xmm(kFloatScratch));
    a.cmp(x86::r10, x86::rsp);
    a.ja(again);
  }
  a.mov(size, x86::rsp);
  saveStackPointer(emitter);
  a.bind(done);
}

void emitCall(const Emitter& emitter, const Value& value) {
  const bool isManaged = value.plan->convention == Convention::Managed;
  emitter.registers.spillAcrossCall();
  placeOperands(emitter, value, isDirect(value) ? Register::None : isManaged ? Register::Rax : Register::R10);
  emitter.registers.forgetRegisters();
  if (!isManaged) return callNativeCode(emitter, *value.plan);
  if (isDirect(value)) {
    emitter.writer.branchToMethod(*value.operand(0), true);
  } else {
    emitter.a.call(x86::rax);
  }
  emitter.writer.recordSafepoint(emitter.registers.liveRoots());
}

void emitTailCall(const Emitter& emitter, const Value& value) {
  placeOperands(emitter, value, isDirect(value) ? Register::None : Register::Rax);
  if (emitter.graph.incomingStackSize == 0 && value.plan->stackSize == 0) {
    emitter.a.leave();
  } else {
    replaceFrame(emitter.a, int32_t(emitter.graph.incomingStackSize), int32_t(value.plan->stackSize));
  }
  if (isDirect(value)) {
    emitter.writer.branchToMethod(*value.operand(0), false);
  } else {
    emitter.a.jmp(x86::rax);
  }
}

void emitReturn(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const uint32_t popped = emitter.graph.incomingStackSize;
  placeOperands(emitter, value, Register::None);
  a.leave();
  if (popped > UINT16_MAX) {
    a.pop(x86::r11);
    a.add(x86::rsp, popped);
    a.jmp(x86::r11);
  } else {
    popped == 0 ? a.ret() : a.emit(x86::Inst::kIdRet, popped);
  }
}

void emitEndFilter(const Emitter& emitter, const Value& value) {
  emitter.writer.load(Register::Rax, emitter.registers.placeOf(value.operand(0)));
  emitter.a.add(x86::rsp, kWord);
  emitter.a.ret();
}

}  // namespace cilbridge::jit
