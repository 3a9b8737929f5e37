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

x86::Mem CodeWriter::floatLiteral(const Value& constant) {
  const auto [literal, isNew] = literals_.try_emplace(bitsInRegister(constant));
  if (isNew) literal->second = assembler_.newLabel();
  return x86::ptr(literal->second);
}

void CodeWriter::loadFloating(Register to, const Value& value) {
  if (value.op == Op::SlotAddress) {
    assembler_.lea(gp(to), x86::ptr(x86::rbp, frame_.offsetOf(value)));
  } else if (value.symbol != nullptr) {
    assembler_.movabs(gp(to), 0);
    relocate(Relocation::Form::Absolute64, value);
  } else if (isXmm(to)) {
    value.constant == 0 ? assembler_.xorps(xmm(to), xmm(to)) : assembler_.movsd(xmm(to), floatLiteral(value));
  } else if (value.constant == 0) {
    assembler_.xor_(gp(to).r32(), gp(to).r32());
  } else {
    const int64_t bits = bitsInRegister(value);
    assembler_.mov(gp(to, bits == uint32_t(bits) ? Kind::I32 : Kind::I64), bits);
  }
}

void CodeWriter::load(Register to, const Place& from) {
  if (from.reg == to) return;
  if (from.floating != nullptr) {
    loadFloating(to, *from.floating);
  } else if (from.reg == Register::None) {
    const x86::Mem source = x86::qword_ptr(x86::rbp, from.frameOffset);
    isXmm(to) ? assembler_.movsd(xmm(to), source) : assembler_.mov(gp(to), source);
  } else if (isXmm(to)) {
    isXmm(from.reg) ? assembler_.movaps(xmm(to), xmm(from.reg)) : assembler_.movq(xmm(to), gp(from.reg));
  } else {
    isXmm(from.reg) ? assembler_.movq(gp(to), xmm(from.reg)) : assembler_.mov(gp(to), gp(from.reg));
  }
}

void CodeWriter::store(x86::Mem to, const Place& from) {
  to.setSize(sizeof(int64_t));
  if (from.floating != nullptr && from.floating->isNumber() && std::in_range<int32_t>(bitsInRegister(*from.floating))) {
    assembler_.mov(to, bitsInRegister(*from.floating));
  } else if (from.reg == Register::None) {
    load(Register::R11, from);
    assembler_.mov(to, x86::r11);
  } else {
    isXmm(from.reg) ? assembler_.movsd(to, xmm(from.reg)) : assembler_.mov(to, gp(from.reg));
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
  assembler_.align(asmjit::AlignMode::kData, sizeof(int64_t));
  for (const auto& [bits, label] : literals_) {
    assembler_.bind(label);
    assembler_.embedInt64(bits);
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
