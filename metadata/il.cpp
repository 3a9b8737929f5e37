#include "metadata/il.h"

#include <array>
#include <cstring>

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

constexpr uint8_t kTwoByteLead = 0xFE;
constexpr uint32_t kOpcodesPerPage = 0x100;

struct OpcodeInfo {
  const char* name = nullptr;  // null for an unassigned encoding
  OperandKind operand = OperandKind::None;
};

// The one-byte opcodes, then the two-byte ones.
constexpr size_t slotOf(uint32_t encoding) {
  return encoding < kOpcodesPerPage ? encoding : kOpcodesPerPage + encoding % kOpcodesPerPage;
}

constexpr auto kOpcodeInfos = [] {
  std::array<OpcodeInfo, size_t{2} * kOpcodesPerPage> infos{};
#define CILBRIDGE_OPCODE(identifier, encoding, name, operand) infos[slotOf(encoding)] = {name, OperandKind::operand};
#include "metadata/opcodes.def"
#undef CILBRIDGE_OPCODE
  return infos;
}();

const OpcodeInfo& infoOf(Opcode opcode) { return kOpcodeInfos[slotOf(static_cast<uint32_t>(opcode))]; }

int32_t switchDisplacement(const Instruction& instruction, uint32_t index) {
  int32_t displacement = 0;
  std::memcpy(&displacement, instruction.switchTable + index * sizeof displacement, sizeof displacement);
  return displacement;
}

// Reads at Instruction::next and advances it.
class InstructionDecoder {
 public:
  InstructionDecoder(std::span<const uint8_t> code, Instruction& instruction)
      : code_(code), instruction_(instruction) {}

  void decode() {
    uint32_t encoding = read<uint8_t>();
    if (encoding == kTwoByteLead) encoding = kTwoByteLead * kOpcodesPerPage + read<uint8_t>();
    instruction_.opcode = static_cast<Opcode>(encoding);
    const OpcodeInfo& info = infoOf(instruction_.opcode);
    if (info.name == nullptr) {
      fail(ErrorKind::InvalidProgram, "IL_{:04x}: 0x{:02X} is not an opcode", instruction_.offset, encoding);
    }
    readOperand(info.operand);
  }

 private:
  void readOperand(OperandKind kind) {
    switch (kind) {
      case OperandKind::None: break;
      case OperandKind::Int8: instruction_.integer = int64_t{read<int8_t>()}; break;
      case OperandKind::UInt8:
      case OperandKind::ShortVariable: instruction_.integer = read<uint8_t>(); break;
      case OperandKind::Variable: instruction_.integer = read<uint16_t>(); break;
      case OperandKind::Int32: instruction_.integer = read<int32_t>(); break;
      case OperandKind::Int64: instruction_.integer = read<int64_t>(); break;
      case OperandKind::Float32: instruction_.real = read<float>(); break;
      case OperandKind::Float64: instruction_.real = read<double>(); break;
      case OperandKind::ShortBranch: instruction_.integer = checkedTarget(read<int8_t>()); break;
      case OperandKind::Branch: instruction_.integer = checkedTarget(read<int32_t>()); break;
      case OperandKind::Switch: readSwitch(); break;
      case OperandKind::Method:
      case OperandKind::Field:
      case OperandKind::Type:
      case OperandKind::String:
      case OperandKind::Signature:
      case OperandKind::Token: instruction_.token = Token(read<uint32_t>()); break;
    }
  }

  void readSwitch() {
    instruction_.switchCount = read<uint32_t>();
    instruction_.switchTable = take(instruction_.switchCount * sizeof(int32_t));
    for (uint32_t i = 0; i < instruction_.switchCount; ++i) checkedTarget(switchDisplacement(instruction_, i));
  }

  int64_t checkedTarget(int64_t displacement) {
    const int64_t target = instruction_.next + displacement;
    if (target < 0 || target >= std::ssize(code_)) {
      fail(ErrorKind::InvalidProgram, "IL_{:04x}: {} jumps to offset {}, outside the {} bytes of code",
           instruction_.offset, opcodeName(instruction_.opcode), target, code_.size());
    }
    return target;
  }

  const uint8_t* take(size_t size) {
    if (instruction_.next + size > code_.size()) {
      fail(ErrorKind::InvalidProgram, "IL_{:04x}: the instruction runs past the end of the code", instruction_.offset);
    }
    return code_.data() + std::exchange(instruction_.next, static_cast<uint32_t>(instruction_.next + size));
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value), sizeof value);
    return value;
  }

  std::span<const uint8_t> code_;
  Instruction& instruction_;
};

constexpr int distance(Opcode from, Opcode to) { return static_cast<int>(to) - static_cast<int>(from); }
constexpr Opcode advanced(Opcode opcode, int steps) { return static_cast<Opcode>(static_cast<int>(opcode) + steps); }

}  // namespace

std::string_view opcodeName(Opcode opcode) {
  const char* name = infoOf(opcode).name;
  CILBRIDGE_CHECK(name != nullptr, "not an opcode");
  return name;
}

OperandKind operandKind(Opcode opcode) { return infoOf(opcode).operand; }

uint32_t Instruction::switchTarget(uint32_t index) const {
  CILBRIDGE_CHECK(index < switchCount, "no such case");
  return next + static_cast<uint32_t>(switchDisplacement(*this, index));
}

Instruction decodeInstruction(std::span<const uint8_t> code, uint32_t offset) {
  Instruction instruction{offset, offset};
  InstructionDecoder(code, instruction).decode();
  return instruction;
}

Instruction canonical(Instruction instruction) {
  const Opcode opcode = instruction.opcode;
  const auto within = [opcode](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
  const auto expand = [&](Opcode general, Opcode zeroForm) {
    instruction.opcode = general;
    instruction.integer = distance(zeroForm, opcode);
  };
  // The short forms are encoded in the same order as the long ones.
  if (within(Opcode::Ldarg0, Opcode::Ldarg3)) {
    expand(Opcode::Ldarg, Opcode::Ldarg0);
  } else if (within(Opcode::Ldloc0, Opcode::Ldloc3)) {
    expand(Opcode::Ldloc, Opcode::Ldloc0);
  } else if (within(Opcode::Stloc0, Opcode::Stloc3)) {
    expand(Opcode::Stloc, Opcode::Stloc0);
  } else if (within(Opcode::LdcI4M1, Opcode::LdcI4_8)) {
    expand(Opcode::LdcI4, Opcode::LdcI4_0);
  } else if (within(Opcode::LdargS, Opcode::StlocS)) {
    instruction.opcode = advanced(Opcode::Ldarg, distance(Opcode::LdargS, opcode));
  } else if (within(Opcode::BrS, Opcode::BltUnS)) {
    instruction.opcode = advanced(Opcode::Br, distance(Opcode::BrS, opcode));
  } else if (opcode == Opcode::LdcI4S) {
    instruction.opcode = Opcode::LdcI4;
  } else if (opcode == Opcode::LeaveS) {
    instruction.opcode = Opcode::Leave;
  }
  return instruction;
}

}  // namespace cilbridge::metadata
