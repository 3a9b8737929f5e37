#pragma once

// What the operations Machine and MachineAccess stand for: one instruction that the IR has no word of its own for.

#include <asmjit/x86/x86globals.h>

#include <bit>

#include "jit/ir/builder.h"

namespace cilbridge::jit {

using Mnemonic = asmjit::x86::Inst::Id;

struct Encoding {
  // A register's class and size follow from its value's kind.
  enum class Form : uint8_t {
    Registers,     // the result, the operands, the immediate
    Lanewise,      // likewise, but the last operand may be read from memory
    InPlace,       // the result replaces the first operand; a last operand that is an integer has `detail` bytes
    Flags,         // the operands alone; the result is whether the condition code in `detail` then holds
    Memory,        // as Registers, perhaps with no result; the operand numbered `detail` is an address
    Gather,        // what to keep, base, indices, mask; `detail` shifts the indices
    MaskedBytes,   // what to store, mask, address
    WideQuotient,  // of the lower half, the upper half and the divisor, which have been checked
  };
  static constexpr int32_t kNoImmediate = -1;

  uint16_t mnemonic = Mnemonic::kIdNone;
  Form form = Form::Registers;
  uint8_t detail = 0;
  int32_t immediate = kNoImmediate;

  bool mayFault() const { return form >= Form::Memory; }
};

inline Encoding encodingOf(const Value& value) { return std::bit_cast<Encoding>(value.constant); }

inline bool isInstruction(const Value* value, Mnemonic mnemonic) {
  return value->op == Op::Machine && encodingOf(*value).mnemonic == mnemonic;
}

inline bool readsFlags(const Value& value) {
  return value.op == Op::Machine && encodingOf(value).form == Encoding::Form::Flags;
}

inline Value* appendInstruction(Builder& builder, Encoding encoding, Kind kind, std::span<Value* const> operands) {
  Value* value = builder.graph.newValue(encoding.mayFault() ? Op::MachineAccess : Op::Machine, kind, operands);
  value->constant = std::bit_cast<int64_t>(encoding);
  value->position = builder.position;
  return builder.append(value);
}

inline Value* instruction(Builder& builder, Encoding encoding, Kind kind, std::initializer_list<Value*> operands) {
  return appendInstruction(builder, encoding, kind, operands);
}

}  // namespace cilbridge::jit
