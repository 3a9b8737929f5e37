#pragma once

#include <array>
#include <optional>
#include <vector>

#include "jit/x64/code_writer.h"
#include "jit/x64/liveness.h"

namespace cilbridge::jit {

// Where a live value is kept at some point: in a register, in its spill slot, or both.
struct Residence {
  const Value* value;
  Register reg;
  bool isSpilled;
};

// Assigns registers as code is written, one instruction at a time. When it runs out it evicts the value whose next use
// is furthest away. Between begin and finish, every register that it hands out stays the instruction's own.
class RegisterAllocator {
 public:
  RegisterAllocator(const Graph& graph, const Liveness& liveness, FrameLayout& frame, CodeWriter& writer);

  void enterBlock(const Block& block, std::span<const Residence> residences);
  void begin(const Value& instruction, uint32_t time);
  void finish();

  Register use(const Value* operand);
  Place placeOf(const Value* operand) const;  // wherever it is now
  Place hold(const Value* operand);           // likewise, and it stays there
  bool diesHere(const Value* operand) const;
  void reserve(Register reg);  // empties it; call this before asking for operands

  Register define();       // may be the register of an operand that dies here
  Register defineApart();  // is none of the operands' registers
  Register defineAsCopyOf(const Value* operand);
  void defineIn(Register reg);  // one that is empty or reserved

  void spillAcrossCall();
  void forgetRegisters();
  LiveRoots liveRoots();

  // For the edges between blocks.
  Residence residenceOf(const Value* value) const;
  int32_t spillOffsetOf(const Value* value);
  void suggest(const Value* value, Register reg);  // unless it has a hint already
  void insistOn(const Value* value, Register reg) { states_[value->id].hint = reg; }
  Register hintFor(const Value* value) const { return states_[value->id].hint; }

 private:
  struct State {
    Register reg = Register::None;
    Register hint = Register::None;
    bool isSpilled = false;
    bool isLive = false;
    int32_t spillOffset = 0;
    const Block* liveOutOf = nullptr;
  };

  uint32_t nextUseFrom(const Value& value, uint32_t time) const;
  uint64_t distanceToNextUse(const Value& value) const;
  RegisterSet freeRegisters(Kind kind) const { return registersFor(kind) & ~occupied_ & ~locked_; }
  std::vector<int32_t>& freeSpillOffsetsFor(Kind kind) { return freeSpillOffsets_[spillSizeOf(kind) / 16]; }
  Register take(Kind kind, Register wanted);
  void assign(const Value* value, Register reg);
  void vacate(Register reg);
  void spill(const Value* value);
  void release(const Value* value);

  const Liveness& liveness_;
  FrameLayout& frame_;
  CodeWriter& writer_;
  bool reusesSpillSlots_;
  std::vector<State> states_;
  std::vector<const Value*> live_;  // and some that have died
  std::array<std::vector<int32_t>, 3> freeSpillOffsets_;
  std::array<const Value*, kRegisterCount> holders_{};
  RegisterSet occupied_ = 0;
  RegisterSet locked_ = 0;
  const Block* block_ = nullptr;
  const Value* instruction_ = nullptr;
  uint32_t time_ = 0;
};

}  // namespace cilbridge::jit
