// Most of these have a fast path in line. A helper preserves every register, so the slow path costs the fast one
// nothing.

#include "jit/x64/emitter.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::jit {

namespace {

using vm::DispatchTable;
using vm::Helper;
using vm::ThreadContext;
namespace layout = types::object_layout;

// Keeps the size of an inline allocation far from overflowing.
constexpr int32_t kLongestInlineVector = 1 << 20;
constexpr int32_t kObjectAlignment = 8;

// A call of a helper, with all that it needs from the present state of the registers.
struct HelperCall {
  CodeWriter* writer;
  Helper helper;
  std::vector<Place> arguments;
  Register result = Register::None;
  LiveRoots roots;

  void write() const {
    constexpr std::array kArgumentRegisters = {Register::R10, Register::R11};
    for (size_t i = 0; i < arguments.size(); i++) writer->load(kArgumentRegisters[i], arguments[i]);
    writer->callHelper(helper);
    writer->recordSafepoint(roots);
    if (result != Register::None) writer->load(result, {Register::R11});
  }
};

HelperCall prepareHelperCall(const Emitter& emitter, const Value& value, Helper helper,
                             std::span<Value* const> arguments) {
  HelperCall call{&emitter.writer, helper};
  for (const Value* argument : arguments) call.arguments.push_back(emitter.registers.hold(argument));
  if (value.kind != Kind::Void) call.result = emitter.registers.defineApart();
  call.roots = emitter.registers.liveRoots();
  return call;
}

asmjit::Label slowPath(const Emitter& emitter, HelperCall call, const asmjit::Label& done) {
  return emitter.writer.outOfLine([call = std::move(call), done] {
    call.write();
    call.writer->assembler().jmp(done);
  });
}

void emitPoll(const Emitter& emitter, const Value& value, const asmjit::Label& done) {
  emitter.a.cmp(threadField(offsetof(ThreadContext, pollRequested), sizeof(uint32_t)), 0);
  emitter.a.jne(slowPath(emitter, prepareHelperCall(emitter, value, Helper::Poll, {}), done));
}

// With the object's start in `result` and its end in r10.
void claimAllocation(const Emitter& emitter, const Value& value, const x86::Gp& result, const asmjit::Label& slow) {
  x86::Assembler& a = emitter.a;
  a.cmp(x86::r10, threadField(offsetof(ThreadContext, allocationLimit)));
  a.ja(slow);
  a.mov(threadField(offsetof(ThreadContext, allocationCursor)), x86::r10);
  a.add(result, layout::kHeaderSize);
  emitter.writer.store(x86::ptr(result), {.floating = value.operand(0)});
}

void emitNew(const Emitter& emitter, const Value& value, const asmjit::Label& done) {
  HelperCall call = prepareHelperCall(emitter, value, Helper::Allocate, value.operands);
  const x86::Gp result = gp(call.result);
  emitter.a.mov(result, threadField(offsetof(ThreadContext, allocationCursor)));
  emitter.a.lea(x86::r10, x86::ptr(result, int32_t(value.constant)));
  claimAllocation(emitter, value, result, slowPath(emitter, std::move(call), done));
}

void emitNewVector(const Emitter& emitter, const Value& value, const asmjit::Label& done) {
  x86::Assembler& a = emitter.a;
  const auto baseSize = int32_t(value.operand(0)->symbol->as<types::Type>().baseSize);
  const x86::Gp length = emitter.use(value.operand(1));
  HelperCall call = prepareHelperCall(emitter, value, Helper::AllocateVector, value.operands);
  const x86::Gp result = gp(call.result);
  const asmjit::Label slow = slowPath(emitter, std::move(call), done);
  a.cmp(length, kLongestInlineVector);
  a.ja(slow);
  a.mov(result, threadField(offsetof(ThreadContext, allocationCursor)));
  a.imul(x86::r10, length, value.constant);
  a.lea(x86::r10, x86::ptr(result, x86::r10, 0, baseSize + kObjectAlignment - 1));
  a.and_(x86::r10, -kObjectAlignment);
  claimAllocation(emitter, value, result, slow);
  a.mov(x86::dword_ptr(result, layout::kLength), length.r32());
}

void emitLoadOrAsk(const Emitter& emitter, const Value& value, const asmjit::Label& done) {
  x86::Assembler& a = emitter.a;
  const x86::Gp base = emitter.use(value.operand(0));
  HelperCall call = prepareHelperCall(emitter, value, value.helper, value.operands.subspan(1));
  const x86::Gp result = gp(call.result);
  a.mov(result, x86::ptr(base, int32_t(value.constant)));
  a.test(result, result);
  a.jz(slowPath(emitter, std::move(call), done));
}

void emitLookUp(const Emitter& emitter, const Value& value, const asmjit::Label& done) {
  x86::Assembler& a = emitter.a;
  const Value* key = value.operand(2);
  const x86::Gp table = emitter.use(value.operand(0));
  HelperCall call = prepareHelperCall(emitter, value, value.helper, value.operands.subspan(1));
  const x86::Gp entry = gp(call.result);
  emitter.writer.load(Register::R11, call.arguments[1]);
  if (key->symbol != nullptr) {
    emitter.writer.loadBucket(entry, table, *key);
  } else {
    a.mov(entry, DispatchTable::kHashMultiplier);
    a.imul(entry, x86::r11);
    a.shr(entry, DispatchTable::kHashShift);
    a.mov(entry, x86::ptr(table, entry, 3));
  }

  const asmjit::Label compare = a.newLabel();
  a.bind(compare);
  a.cmp(x86::ptr(entry, offsetof(DispatchTable::Entry, key)), x86::r11);
  a.jne(emitter.writer.outOfLine([&a, call = std::move(call), entry, compare, done] {
    a.mov(entry, x86::ptr(entry, offsetof(DispatchTable::Entry, next)));
    a.test(entry, entry);
    a.jnz(compare);
    call.write();
    a.jmp(done);
  }));
  a.mov(entry, x86::ptr(entry, offsetof(DispatchTable::Entry, value)));
}

}  // namespace

void emitHelperCall(const Emitter& emitter, const Value& value) {
  const asmjit::Label done = emitter.a.newLabel();
  switch (value.op) {
    case Op::Poll: emitPoll(emitter, value, done); break;
    case Op::New: emitNew(emitter, value, done); break;
    case Op::NewVector: emitNewVector(emitter, value, done); break;
    case Op::LoadOrAsk: emitLoadOrAsk(emitter, value, done); break;
    case Op::LookUp: emitLookUp(emitter, value, done); break;
    default:
      prepareHelperCall(emitter, value, value.helper, value.operands).write();
      if (value.op == Op::Throw) emitter.a.int3();
      break;
  }
  emitter.a.bind(done);
}

}  // namespace cilbridge::jit
