#pragma once

#include <asmjit/x86.h>

#include "jit/ir/value.h"

namespace cilbridge::jit {

namespace x86 = asmjit::x86;

using RegisterSet = uint32_t;
constexpr size_t kRegisterCount = 32;

constexpr RegisterSet setOf(Register reg) { return reg == Register::None ? 0 : RegisterSet{1} << unsigned(reg); }
constexpr bool isXmm(Register reg) { return reg >= Register::Xmm0; }

// r10, r11 and xmm15 are scratch: they hold nothing from one IR instruction to the next.
constexpr Register kFloatScratch = vm::xmmRegister(15);
constexpr RegisterSet kIntegerRegisters =
    0xFFFF &
    ~(setOf(Register::Rsp) | setOf(Register::Rbp) | setOf(Register::R10) | setOf(Register::R11) | setOf(Register::R15));
constexpr RegisterSet kFloatRegisters = 0xFFFF0000 & ~setOf(kFloatScratch);

constexpr RegisterSet registersFor(Kind kind) { return livesInXmm(kind) ? kFloatRegisters : kIntegerRegisters; }

inline x86::Gp gp(Register reg) { return x86::gpq(unsigned(reg)); }
inline x86::Gp gp(Register reg, Kind kind) { return isWide(kind) ? gp(reg) : x86::Gp(x86::gpd(unsigned(reg))); }
inline x86::Xmm xmm(Register reg) { return x86::xmm(unsigned(reg) - unsigned(Register::Xmm0)); }

inline x86::Vec vectorRegister(Register reg, Kind kind) {
  return kind == Kind::V256 ? x86::Vec(xmm(reg).ymm()) : x86::Vec(xmm(reg));
}

inline asmjit::Operand operandFor(Register reg, Kind kind) {
  return isXmm(reg) ? asmjit::Operand(vectorRegister(reg, kind)) : asmjit::Operand(gp(reg, kind));
}

inline x86::Gp gpOfSize(Register reg, uint32_t bytes) {
  if (bytes == 1) return x86::gpb_lo(unsigned(reg));
  if (bytes == 2) return x86::gpw(unsigned(reg));
  return gp(reg, bytes == 4 ? Kind::I32 : Kind::I64);
}

inline x86::Mem threadField(size_t offset, uint32_t size = 8) { return x86::ptr(x86::r15, int32_t(offset), size); }

}  // namespace cilbridge::jit
