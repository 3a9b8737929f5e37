#pragma once

// The instruction behind each vector method of Sse to Avx2, Fma, Aes and Pclmulqdq. A name means the same in every
// class, and the signature tells the rest: the registers' sizes, which operand is an address, and whether the last one
// is an immediate.

#include <string_view>

#include "jit/import/vectors/lane.h"

namespace cilbridge::jit::vectors {

struct X86Method {
  enum Trait : uint8_t {
    kSwapped = 1,       // the instruction takes the first two operands the other way round
    kRepeats = 2,       // where the method has one operand, the instruction takes it twice
    kByLast = 4,        // the last parameter's type chooses the instruction, not the first one's
    kInRegisters = 8,   // from memory, the last operand would mean something else
    kOfLowerHalf = 16,  // the instruction names an xmm register, even for a Vector256
    kInPlace = 32,      // Encoding::Form::InPlace
  };

  std::string_view name;  // with Vector128 for Vector256
  Mnemonics mnemonics;
  uint8_t traits = 0;
  int32_t immediate = Encoding::kNoImmediate;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// Null if there is none.
const X86Method* findX86Method(std::string_view name, Lane ofFirst, Lane ofLast);

}  // namespace cilbridge::jit::vectors
