#include "gc/barrier.h"
#include "jit/x64/emitter.h"

namespace cilbridge::jit {

namespace {

using vm::ThreadContext;
using x86::Inst::Id;

constexpr uint32_t kChunk = 16;
constexpr uint32_t kLargestUnrolledBlock = 160;

x86::Mem pointedToBy(const Emitter& emitter, const Value* pointer) {
  if (pointer->op == Op::SlotAddress) return x86::ptr(x86::rbp, emitter.frame.offsetOf(*pointer));
  return x86::ptr(emitter.use(pointer));
}

// May load r11.
x86::Mem addressOf(const Emitter& emitter, const Value& value, uint32_t size) {
  x86::Mem address = x86::ptr(x86::r11);
  if (value.base()->op == Op::Constant) {
    emitter.writer.load(Register::R11, {.floating = value.base()});
  } else {
    address = pointedToBy(emitter, value.base());
  }
  if (value.isIndexed()) address.setIndex(emitter.use(value.index()).r64(), value.shift);
  address.addOffset(value.constant);
  address.setSize(size);
  return address;
}

void emitLoad(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const x86::Mem source = addressOf(emitter, value, sizeOf(value.storage));
  const Register result = emitter.registers.define();
  switch (value.storage) {
    case Storage::I1:
    case Storage::I2: a.movsx(gp(result).r32(), source); break;
    case Storage::U1:
    case Storage::U2: a.movzx(gp(result).r32(), source); break;
    case Storage::R4: emitter.writer.sse(Id::kIdMovss, xmm(result), source); break;
    case Storage::R8: emitter.writer.sse(Id::kIdMovsd, xmm(result), source); break;
    case Storage::V128:
    case Storage::V256: a.vmovups(vectorRegister(result, value.kind), source); break;
    default: a.mov(gp(result, value.kind), source); break;
  }
}

void emitStore(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const uint32_t size = sizeOf(value.storage);
  const Value* stored = value.stored();
  const x86::Mem target = addressOf(emitter, value, size);
  if (isVector(stored->kind)) {
    a.vmovups(target, vectorRegister(emitter.registers.use(stored), stored->kind));
  } else if (stored->isNumber() && std::in_range<int32_t>(stored->constant)) {
    a.mov(target, size == 1 ? int8_t(stored->constant) : size == 2 ? int16_t(stored->constant) : stored->constant);
  } else if (stored->isFloating()) {
    emitter.writer.load(Register::R10, {.floating = stored});
    a.mov(target, x86::r10);
  } else if (isFloat(stored->kind)) {
    emitter.writer.sse(stored->kind == Kind::F32 ? Id::kIdMovss : Id::kIdMovsd, target, emitter.useXmm(stored));
  } else {
    a.mov(target, gpOfSize(emitter.registers.use(stored), size));
  }
}

void emitMarkCard(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  const asmjit::Label done = a.newLabel();
  a.lea(x86::r11, addressOf(emitter, value, 0));
  if (value.base()->kind != Kind::Ref) {
    a.mov(x86::r10, x86::r11);
    a.sub(x86::r10, threadField(offsetof(ThreadContext, heapBase)));
    a.cmp(x86::r10, threadField(offsetof(ThreadContext, heapSize)));
    a.short_().jae(done);
  }
  a.shr(x86::r11, gc::kCardShift);
  a.add(x86::r11, threadField(offsetof(ThreadContext, biasedCards)));
  a.mov(x86::byte_ptr(x86::r11), gc::kDirtyCard);
  a.bind(done);
}

void emitAtomic(const Emitter& emitter, const Value& value) {
  RegisterAllocator& registers = emitter.registers;
  x86::Assembler& a = emitter.a;
  const uint32_t size = sizeOf(value.storage);
  if (value.op == Op::CompareExchange) registers.reserve(Register::Rax);
  x86::Mem target = pointedToBy(emitter, value.operand(0));
  target.setSize(size);
  if (value.op == Op::CompareExchange) {
    const x86::Gp replacement = gpOfSize(registers.use(value.operand(1)), size);
    emitter.writer.load(Register::Rax, registers.placeOf(value.operand(2)));
    a.lock().cmpxchg(target, replacement);
    registers.defineIn(Register::Rax);
    return;
  }
  const x86::Gp result = gpOfSize(registers.defineAsCopyOf(value.operand(1)), size);
  value.op == Op::Exchange ? a.xchg(target, result) : a.lock().xadd(target, result);
}

x86::Mem sized(const x86::Mem& start, uint32_t offset, uint32_t size) {
  x86::Mem piece = start.cloneAdjusted(offset);
  piece.setSize(size);
  return piece;
}

// Covers `size` bytes in ascending pieces, which never split an aligned word. Calls `write(pieceOf, bytes)`, where
// `pieceOf` gives the piece of the block that starts at a given address.
template <class Write>
void forEachPiece(x86::Assembler& a, uint32_t size, Write write) {
  uint32_t offset = 0;
  if (size > kLargestUnrolledBlock) {
    offset = size - size % kChunk;
    const asmjit::Label again = a.newLabel();
    a.xor_(x86::r11d, x86::r11d);
    a.bind(again);
    write(
        [](const x86::Mem& start) {
          x86::Mem piece = sized(start, 0, kChunk);
          piece.setIndex(x86::r11);
          return piece;
        },
        kChunk);
    a.add(x86::r11, kChunk);
    a.cmp(x86::r11, offset);
    a.jb(again);
  }
  for (uint32_t bytes = kChunk; offset < size; bytes /= 2) {
    for (; size - offset >= bytes; offset += bytes) {
      write([&](const x86::Mem& start) { return sized(start, offset, bytes); }, bytes);
    }
  }
}

}  // namespace

void writeBlockCopy(CodeWriter& writer, const x86::Mem& to, const x86::Mem& from, uint32_t size) {
  x86::Assembler& a = writer.assembler();
  forEachPiece(a, size, [&](auto pieceOf, uint32_t bytes) {
    if (bytes == kChunk) {
      writer.sse(Id::kIdMovups, xmm(kFloatScratch), pieceOf(from));
      writer.sse(Id::kIdMovups, pieceOf(to), xmm(kFloatScratch));
    } else {
      a.mov(gpOfSize(Register::R11, bytes), pieceOf(from));
      a.mov(pieceOf(to), gpOfSize(Register::R11, bytes));
    }
  });
}

void writeBlockZero(CodeWriter& writer, const x86::Mem& to, uint32_t size) {
  x86::Assembler& a = writer.assembler();
  if (size >= kChunk) writer.clear(kFloatScratch);
  forEachPiece(a, size, [&](auto pieceOf, uint32_t bytes) {
    if (bytes == kChunk) {
      writer.sse(Id::kIdMovups, pieceOf(to), xmm(kFloatScratch));
    } else {
      a.mov(pieceOf(to), 0);
    }
  });
}

void emitMemoryOperation(const Emitter& emitter, const Value& value) {
  x86::Assembler& a = emitter.a;
  switch (value.op) {
    case Op::Address: {
      const x86::Mem address = addressOf(emitter, value, 0);
      a.lea(gp(emitter.registers.define()), address);
      break;
    }
    case Op::Load: emitLoad(emitter, value); break;
    case Op::Store: emitStore(emitter, value); break;
    case Op::MarkCard: emitMarkCard(emitter, value); break;
    case Op::CopyBlock: {
      const x86::Mem to = pointedToBy(emitter, value.operand(0));
      writeBlockCopy(emitter.writer, to, pointedToBy(emitter, value.operand(1)), value.constant);
      break;
    }
    case Op::ZeroBlock: writeBlockZero(emitter.writer, pointedToBy(emitter, value.operand(0)), value.constant); break;
    case Op::NullCheck: a.cmp(sized(pointedToBy(emitter, value.operand(0)), 0, 1), x86::r11b); break;
    case Op::ThreadStatics:
      a.mov(gp(emitter.registers.define()), threadField(offsetof(ThreadContext, threadStatics)));
      break;
    case Op::Count:
      emitter.writer.load(Register::R11, {.floating = value.operand(0)});
      a.inc(x86::dword_ptr(x86::r11));
      break;
    case Op::Fence:
      if (value.has(Value::kVolatile)) a.lock().or_(x86::dword_ptr(x86::rsp), 0);
      break;
    default: emitAtomic(emitter, value); break;
  }
}

}  // namespace cilbridge::jit
