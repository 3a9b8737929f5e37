#include "metadata/il.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "metadata/error.h"
#include "metadata/il_reader.h"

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

// Out of line, so that reading an operand stays small enough to inline.
[[noreturn, gnu::noinline]] void failTruncated(uint32_t offset) {
  fail(ErrorKind::InvalidProgram, "IL_{:04x}: the instruction runs past the end of the code", offset);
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
    if (instruction_.next + size > code_.size()) failTruncated(instruction_.offset);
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

struct GeneralForm {
  Opcode opcode = Opcode::Nop;
  int impliedOperand = 0;
};

// The short forms are encoded in the same order as the long ones.
constexpr GeneralForm generalFormOf(Opcode opcode) {
  using enum Opcode;
  const auto within = [opcode](Opcode first, Opcode last) { return opcode >= first && opcode <= last; };
  if (within(Ldarg0, Ldarg3)) return {Ldarg, distance(Ldarg0, opcode)};
  if (within(Ldloc0, Ldloc3)) return {Ldloc, distance(Ldloc0, opcode)};
  if (within(Stloc0, Stloc3)) return {Stloc, distance(Stloc0, opcode)};
  if (within(LdcI4M1, LdcI4_8)) return {LdcI4, distance(LdcI4_0, opcode)};
  if (within(LdargS, StlocS)) return {advanced(Ldarg, distance(LdargS, opcode))};
  if (within(BrS, BltUnS)) return {advanced(Br, distance(BrS, opcode))};
  if (opcode == LdcI4S) return {LdcI4};
  return {opcode == LeaveS ? Leave : opcode};
}

constexpr auto kGeneralForms = [] {
  std::array<GeneralForm, kOpcodeInfos.size()> forms{};
#define CILBRIDGE_OPCODE(identifier, encoding, name, operand) \
  forms[slotOf(encoding)] = generalFormOf(Opcode::identifier);
#include "metadata/opcodes.def"
#undef CILBRIDGE_OPCODE
  return forms;
}();

// How to read a one-byte opcode with an operand of up to four bytes by masks alone. Nearly every instruction is one,
// and a jump on the kind of operand would be mispredicted at most of them.
struct PlainEncoding {
  Opcode general = Opcode::Nop;
  uint8_t size = 0;  // with the operand; zero if the encoding is not plain
  int8_t impliedOperand = 0;
  uint32_t integerBits = 0;
  uint32_t signBit = 0;
  uint32_t tokenBits = 0;
  uint32_t baseBits = 0;  // all of them, if the operand counts from the next instruction
};

constexpr PlainEncoding plainEncodingOf(OperandKind kind) {
  constexpr uint32_t kAll = UINT32_MAX;
  switch (kind) {
    case OperandKind::None: return {.size = 1};
    case OperandKind::UInt8:
    case OperandKind::ShortVariable: return {.size = 2, .integerBits = 0xFF};
    case OperandKind::Int8: return {.size = 2, .integerBits = 0xFF, .signBit = 0x80};
    case OperandKind::ShortBranch: return {.size = 2, .integerBits = 0xFF, .signBit = 0x80, .baseBits = kAll};
    case OperandKind::Int32: return {.size = 5, .integerBits = kAll, .signBit = 1U << 31};
    case OperandKind::Branch: return {.size = 5, .integerBits = kAll, .signBit = 1U << 31, .baseBits = kAll};
    case OperandKind::Method:
    case OperandKind::Field:
    case OperandKind::Type:
    case OperandKind::String:
    case OperandKind::Signature:
    case OperandKind::Token: return {.size = 5, .tokenBits = kAll};
    default: return {};
  }
}

constexpr auto kPlainEncodings = [] {
  std::array<PlainEncoding, kOpcodesPerPage> encodings{};
  for (size_t i = 0; i < encodings.size(); i++) {
    if (kOpcodeInfos[i].name == nullptr) continue;
    encodings[i] = plainEncodingOf(kOpcodeInfos[i].operand);
    encodings[i].general = kGeneralForms[i].opcode;
    encodings[i].impliedOperand = static_cast<int8_t>(kGeneralForms[i].impliedOperand);
  }
  return encodings;
}();

// The four bytes at `offset`, with zeros for those past the end. The code has at least four.
uint32_t wordAt(std::span<const uint8_t> code, size_t offset) {
  uint32_t word = 0;
  const size_t start = std::min(offset, code.size() - sizeof word);
  std::memcpy(&word, code.data() + start, sizeof word);
  return static_cast<uint32_t>(uint64_t{word} >> (offset - start) * 8);
}

// False if the instruction is not plain, or is faulty.
bool readPlain(std::span<const uint8_t> code, uint32_t offset, Instruction& instruction) {
  if (offset >= code.size() || code.size() < sizeof(uint32_t)) return false;
  const PlainEncoding& encoding = kPlainEncodings[code[offset]];
  const uint32_t next = offset + encoding.size;
  if (encoding.size == 0 || next > code.size()) return false;
  const uint32_t word = wordAt(code, offset + 1);
  const int64_t operand = int64_t{(word & encoding.integerBits) ^ encoding.signBit} - encoding.signBit;
  const int64_t integer = operand + encoding.impliedOperand + (next & encoding.baseBits);
  if ((static_cast<uint32_t>(integer) & encoding.baseBits) >= code.size()) return false;
  instruction = {offset, next, encoding.general, integer, 0, Token(word & encoding.tokenBits)};
  return true;
}

[[gnu::noinline]] void readGeneral(std::span<const uint8_t> code, uint32_t offset, Instruction& instruction) {
  instruction = canonical(decodeInstruction(code, offset));
}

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
  const GeneralForm form = kGeneralForms[slotOf(static_cast<uint32_t>(instruction.opcode))];
  return {instruction.offset,
          instruction.next,
          form.opcode,
          instruction.integer + form.impliedOperand,
          instruction.real,
          instruction.token,
          instruction.switchCount,
          instruction.switchTable};
}

void readCanonical(std::span<const uint8_t> code, uint32_t offset, Instruction& instruction) {
  if (!readPlain(code, offset, instruction)) readGeneral(code, offset, instruction);
}

}  // namespace cilbridge::metadata
