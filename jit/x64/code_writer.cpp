#include "jit/x64/code_writer.h"

#include <cstring>

#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

constexpr uint8_t kCallRelative = 0xE8;
constexpr uint8_t kJumpRelative = 0xE9;
constexpr uint32_t kNoPosition = vm::SourcePosition::kNone;

int64_t bitsInRegister(const Value& constant) {
  return isWide(constant.kind) ? constant.constant : uint32_t(constant.constant);
}

x86::Inst::Id avxFormOf(x86::Inst::Id id) {
  using enum x86::Inst::Id;
  switch (id) {
    case kIdMovaps: return kIdVmovaps;
    case kIdMovups: return kIdVmovups;
    case kIdMovss: return kIdVmovss;
    case kIdMovsd: return kIdVmovsd;
    case kIdMovd: return kIdVmovd;
    case kIdMovq: return kIdVmovq;
    case kIdXorps: return kIdVxorps;
    case kIdAndps: return kIdVandps;
    case kIdAddss: return kIdVaddss;
    case kIdAddsd: return kIdVaddsd;
    case kIdSubss: return kIdVsubss;
    case kIdSubsd: return kIdVsubsd;
    case kIdMulss: return kIdVmulss;
    case kIdMulsd: return kIdVmulsd;
    case kIdDivss: return kIdVdivss;
    case kIdDivsd: return kIdVdivsd;
    case kIdSqrtss: return kIdVsqrtss;
    case kIdSqrtsd: return kIdVsqrtsd;
    case kIdUcomiss: return kIdVucomiss;
    case kIdUcomisd: return kIdVucomisd;
    case kIdCvtss2sd: return kIdVcvtss2sd;
    case kIdCvtsd2ss: return kIdVcvtsd2ss;
    case kIdCvtsi2ss: return kIdVcvtsi2ss;
    case kIdCvtsi2sd: return kIdVcvtsi2sd;
    case kIdCvttss2si: return kIdVcvttss2si;
    case kIdCvttsd2si: return kIdVcvttsd2si;
    default: internalError("an SSE instruction has no AVX form listed");
  }
}

}  // namespace

CodeWriter::CodeWriter(const Graph& graph, const FrameLayout& frame, bool wantsListing)
    : graph_(graph), frame_(frame), keptPositions_(graph.positions.size(), kNoPosition) {
  holder_.init(asmjit::Environment(asmjit::Arch::kX64));
  holder_.setErrorHandler(this);
  if (wantsListing) holder_.setLogger(&logger_);
  holder_.attach(&assembler_);
  code_.description->ranges.push_back(origin_);
}

void CodeWriter::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
  internalError(fmt::format("the assembler refused an instruction: {}", message));
}

uint32_t CodeWriter::keepPosition(uint32_t position) {
  if (position == kNoPosition) return kNoPosition;
  if (keptPositions_[position] == kNoPosition) {
    vm::SourcePosition kept = graph_.positions[position];
    kept.inlinedAt = keepPosition(kept.inlinedAt);
    keptPositions_[position] = code_.description->positions.size();
    code_.description->positions.push_back(kept);
  }
  return keptPositions_[position];
}

void CodeWriter::setOrigin(int32_t clause, uint32_t position) {
  if (clause == origin_.clause && position == origin_.position) return;
  origin_ = {offset(), clause, position};
  std::vector<vm::CodeRange>& ranges = code_.description->ranges;
  if (ranges.back().start == offset()) ranges.pop_back();
  ranges.push_back({offset(), clause, keepPosition(position)});
}

void CodeWriter::relocate(Relocation::Form form, const Value& constant) {
  Relocation relocation{form, 0, *constant.symbol, constant.constant};
  relocation.offset = offset() - relocation.size();
  code_.relocations.push_back(relocation);
}

void CodeWriter::loadBucket(const x86::Gp& to, const x86::Gp& table, const Value& key) {
  assembler_.mov(to, x86::ptr(table, INT32_MAX));
  relocate(Relocation::Form::Bucket32, key);
}

x86::Mem CodeWriter::literal(const Value& constant) {
  const auto [entry, isNew] = literals_.try_emplace({spillSizeOf(constant.kind), bytesOf(constant)});
  if (isNew) entry->second = assembler_.newLabel();
  return x86::ptr(entry->second);
}

void CodeWriter::sse(x86::Inst::Id id, const asmjit::Operand& to, const asmjit::Operand& from) {
  assembler_.emit(graph_.features.hasVectors ? avxFormOf(id) : id, to, from);
}

void CodeWriter::sse(x86::Inst::Id id, const x86::Xmm& to, const x86::Xmm& left, const asmjit::Operand& right) {
  graph_.features.hasVectors ? assembler_.emit(avxFormOf(id), to, left, right) : assembler_.emit(id, to, right);
}

void CodeWriter::loadFloating(Register to, const Value& value) {
  if (value.op == Op::SlotAddress) {
    assembler_.lea(gp(to), x86::ptr(x86::rbp, frame_.offsetOf(value)));
  } else if (value.symbol != nullptr) {
    assembler_.movabs(gp(to), 0);
    relocate(Relocation::Form::Absolute64, value);
  } else if (isXmm(to) && value.constant == 0) {
    clear(to);
  } else if (isXmm(to)) {
    sse(isVector(value.kind) ? x86::Inst::kIdMovups : x86::Inst::kIdMovsd, vectorRegister(to, value.kind),
        literal(value));
  } else if (value.constant == 0) {
    assembler_.xor_(gp(to).r32(), gp(to).r32());
  } else {
    const int64_t bits = bitsInRegister(value);
    assembler_.mov(gp(to, bits == uint32_t(bits) ? Kind::I32 : Kind::I64), bits);
  }
}

void CodeWriter::load(Register to, const Place& from) {
  using x86::Inst::Id;
  if (from.reg == to) return;
  if (from.floating != nullptr) {
    loadFloating(to, *from.floating);
  } else if (from.reg == Register::None && isXmm(to)) {
    sse(isVector(from.kind) ? Id::kIdMovups : Id::kIdMovsd, vectorRegister(to, from.kind),
        x86::ptr(x86::rbp, from.frameOffset, spillSizeOf(from.kind)));
  } else if (from.reg == Register::None) {
    assembler_.mov(gp(to), x86::qword_ptr(x86::rbp, from.frameOffset));
  } else if (isXmm(to) && isXmm(from.reg)) {
    sse(Id::kIdMovaps, vectorRegister(to, from.kind), vectorRegister(from.reg, from.kind));
  } else if (isXmm(to) || isXmm(from.reg)) {
    sse(Id::kIdMovq, operandFor(to, Kind::I64), operandFor(from.reg, Kind::I64));
  } else {
    assembler_.mov(gp(to), gp(from.reg));
  }
}

// Eight bytes at a time unless it is in a register, since xmm15 may be in use by a parallel move.
void CodeWriter::storeVector(x86::Mem to, const Place& from) {
  if (from.reg != Register::None) {
    to.setSize(spillSizeOf(from.kind));
    assembler_.vmovups(to, vectorRegister(from.reg, from.kind));
    return;
  }
  const x86::Mem source = from.floating != nullptr ? literal(*from.floating) : x86::ptr(x86::rbp, from.frameOffset);
  for (int64_t offset = 0; offset < spillSizeOf(from.kind); offset += sizeof(int64_t)) {
    assembler_.mov(x86::r11, source.cloneAdjusted(offset));
    assembler_.mov(to.cloneAdjusted(offset), x86::r11);
  }
}

void CodeWriter::store(x86::Mem to, const Place& from) {
  to.setSize(sizeof(int64_t));
  if (isVector(from.kind)) return storeVector(to, from);
  if (from.floating != nullptr && from.floating->isNumber() && std::in_range<int32_t>(bitsInRegister(*from.floating))) {
    assembler_.mov(to, bitsInRegister(*from.floating));
  } else if (from.reg == Register::None) {
    load(Register::R11, from);
    assembler_.mov(to, x86::r11);
  } else if (isXmm(from.reg)) {
    sse(x86::Inst::kIdMovsd, to, xmm(from.reg));
  } else {
    assembler_.mov(to, gp(from.reg));
  }
}

void CodeWriter::branchToMethod(const Value& entry, bool isCall) {
  assembler_.embedUInt8(isCall ? kCallRelative : kJumpRelative);
  assembler_.embedInt32(0);
  relocate(Relocation::Form::Relative32, entry);
}

void CodeWriter::callHelper(vm::Helper helper) {
  assembler_.call(threadField(offsetof(vm::ThreadContext, helpers) + size_t(helper) * sizeof(void*)));
}

void CodeWriter::recordSafepoint(const LiveRoots& roots) {
  vm::CompiledMethod& description = *code_.description;
  description.safepoints.push_back({offset(), roots.referenceRegisters, roots.interiorRegisters,
                                    uint32_t(description.safepointRoots.size()), uint32_t(roots.inFrame.size())});
  description.safepointRoots.insert(description.safepointRoots.end(), roots.inFrame.begin(), roots.inFrame.end());
}

asmjit::Label CodeWriter::outOfLine(std::function<void()> write) {
  deferred_.push_back({assembler_.newLabel(), origin_, std::move(write)});
  return deferred_.back().label;
}

asmjit::Label CodeWriter::faultLabel(vm::Fault fault) {
  return outOfLine([this, fault] {
    assembler_.mov(x86::r10d, unsigned(fault));
    callHelper(vm::Helper::ThrowFault);
    assembler_.int3();
  });
}

asmjit::Label CodeWriter::jumpTable(std::vector<asmjit::Label> targets) {
  return jumpTables_.emplace_back(assembler_.newLabel(), std::move(targets)).first;
}

void CodeWriter::writeData() {
  if (literals_.empty() && jumpTables_.empty()) return;
  assembler_.align(asmjit::AlignMode::kData, literals_.empty() ? sizeof(int32_t) : literals_.begin()->first.first);
  for (const auto& [constant, label] : literals_) {
    assembler_.bind(label);
    assembler_.embed(constant.second.data(), constant.first);
  }
  for (const auto& [table, targets] : jumpTables_) {
    assembler_.bind(table);
    for (const asmjit::Label& target : targets) assembler_.embedInt32(int32_t(offsetOf(target) - offsetOf(table)));
  }
}

MachineCode CodeWriter::finish() {
  for (const Deferred& deferred : deferred_) {
    setOrigin(deferred.origin.clause, deferred.origin.position);
    assembler_.bind(deferred.label);
    deferred.write();
  }
  writeData();
  CILBRIDGE_CHECK(!holder_.hasUnresolvedLinks(), "a label was never bound");

  code_.bytes.assign(assembler_.bufferData(), assembler_.bufferData() + offset());
  const int32_t negatedSize = -int32_t(frame_.size());
  for (const uint32_t at : frameSizePatches_) std::memcpy(&code_.bytes[at], &negatedSize, sizeof negatedSize);
  code_.description->frameRoots = frame_.roots();
  code_.listing.assign(logger_.data(), logger_.dataSize());
  return std::move(code_);
}

}  // namespace cilbridge::jit
