#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "metadata/token.h"

namespace cilbridge::metadata {

// Valued by encoding: 0xFExx for the two-byte ones.
enum class Opcode : uint16_t {
#define CILBRIDGE_OPCODE(identifier, encoding, name, operand) identifier = (encoding),
#include "metadata/opcodes.def"
#undef CILBRIDGE_OPCODE
};

enum class OperandKind : uint8_t {
  None,
  Int8,
  UInt8,
  Int32,
  Int64,
  Float32,
  Float64,
  ShortVariable,
  Variable,
  ShortBranch,
  Branch,
  Switch,
  Method,
  Field,
  Type,
  String,
  Signature,
  Token,  // a method, field or type
};

// As ILAsm spells it: "ldc.i4.s", "tail.".
std::string_view opcodeName(Opcode opcode);
OperandKind operandKind(Opcode opcode);

struct Instruction {
  uint32_t offset = 0;
  uint32_t next = 0;  // the offset of the following instruction
  Opcode opcode = Opcode::Nop;
  int64_t integer = 0;  // a constant, a variable index, or an absolute branch target
  double real = 0;
  Token token;
  uint32_t switchCount = 0;
  const uint8_t* switchTable = nullptr;  // points into the code

  // Absolute, and inside the code.
  uint32_t switchTarget(uint32_t index) const;
};

// Throws InvalidProgram on an unknown opcode, a truncated instruction, or a target outside the code.
// A prefix is an instruction of its own.
Instruction decodeInstruction(std::span<const uint8_t> code, uint32_t offset);

// Maps short and macro forms to the general one: ldarg.0 to ldarg 0, ldc.i4.s to ldc.i4, br.s to br.
// Typed forms such as ldelem.i4 and ldind.ref stay as they are.
Instruction canonical(Instruction instruction);

}  // namespace cilbridge::metadata
