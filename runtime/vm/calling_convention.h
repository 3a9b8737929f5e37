#pragma once

// The managed calling convention.
//
// r15 holds the ThreadContext and rbp the frame chain; a call preserves no other register, so unwinding a frame is
// two loads and references that live across a call are all in the frame. A value travels as its scalar parts, each
// in the next free register of its kind or else in 8 bytes of stack; a struct with no scalar parts is copied onto the
// stack. Integers narrower than 32 bits travel extended to 32. The callee pops its stack arguments, which lets a tail
// call pass more of them than it received. A result comes back as its scalar parts in the result registers, or else
// through a buffer in a caller's frame whose address travels in r10. So `this` is always in rdi, and an instance
// method is callable as a static one that takes `this` first.
//
// A vector travels as a float does, in a whole xmm or ymm register or in as much stack as it needs. Where no ymm
// register carries an argument or a result, their upper halves are clear.

#include <array>
#include <cstdint>
#include <vector>

#include "runtime/types/signature.h"

namespace cilbridge::vm {

// Numbered as the processor encodes them, with the xmm registers after the general ones.
enum class Register : uint8_t {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  Xmm0,
  None = 0xFF,
};

constexpr Register xmmRegister(unsigned index) { return Register(unsigned(Register::Xmm0) + index); }

inline constexpr std::array kIntegerArguments = {Register::Rdi, Register::Rsi, Register::Rdx,
                                                 Register::Rcx, Register::R8,  Register::R9};
constexpr unsigned kFloatArgumentCount = 8;
inline constexpr std::array kIntegerResults = {Register::Rax, Register::Rdx, Register::Rcx,
                                               Register::Rsi};  // and xmm0..xmm3
constexpr Register kResultBuffer = Register::R10;

// One scalar part of an argument, or a whole struct that has none.
struct ArgumentPart {
  uint32_t argument;     // `this` is argument 0
  types::Scalar part;    // Storage::Struct for a whole struct
  types::Type* type;     // of the argument
  Register reg;          // None if it is on the stack
  uint32_t stackOffset;  // from the first stack argument, which the callee sees at rbp + 16
};

struct CallLayout {
  std::vector<ArgumentPart> parts;
  uint32_t stackSize = 0;  // a multiple of 16
};

// `thisType` is null for a static method.
CallLayout layOutCall(types::Type* thisType, types::TypeList parameters);

}  // namespace cilbridge::vm
