#pragma once

#include <functional>
#include <map>
#include <vector>

#include "jit/x64/frame_layout.h"
#include "jit/x64/machine_code.h"
#include "jit/x64/registers.h"

namespace cilbridge::jit {

// Where a value is: in a register, in the frame, or nowhere because it is a constant or a slot's address.
struct Place {
  Register reg = Register::None;
  int32_t frameOffset = 0;
  const Value* floating = nullptr;
  Kind kind = Kind::I64;  // of what is there, which matters only for a vector

  bool operator==(const Place& other) const {
    return reg == other.reg && frameOffset == other.frameOffset && floating == other.floating;
  }
};

// The pointers that are live across a call.
struct LiveRoots {
  uint16_t referenceRegisters = 0;
  uint16_t interiorRegisters = 0;
  std::vector<vm::FrameRoot> inFrame;
};

// The assembler, and the tables that describe what it has written.
class CodeWriter : private asmjit::ErrorHandler {
 public:
  CodeWriter(const Graph& graph, const FrameLayout& frame, bool wantsListing);

  x86::Assembler& assembler() { return assembler_; }
  uint32_t offset() const { return assembler_.offset(); }
  uint32_t offsetOf(const asmjit::Label& label) const { return holder_.labelOffset(label); }
  void comment(const std::string& text) { assembler_.comment(text.c_str()); }

  void setOrigin(int32_t clause, uint32_t position);  // of the code that follows

  // Eight bytes, or a whole vector. These may change the flags, and r11.
  void load(Register to, const Place& from);
  void store(x86::Mem to, const Place& from);
  x86::Mem literal(const Value& constant);  // of a float or a vector

  // An SSE instruction, encoded as AVX where that is to be had: mixing the two encodings is slow.
  void sse(x86::Inst::Id id, const asmjit::Operand& to, const asmjit::Operand& from);
  // `to = left OP right`. Without AVX, `to` has to be `left`.
  void sse(x86::Inst::Id id, const x86::Xmm& to, const x86::Xmm& left, const asmjit::Operand& right);
  void clear(Register xmmRegister) { sse(x86::Inst::kIdXorps, xmm(xmmRegister), xmm(xmmRegister), xmm(xmmRegister)); }

  void loadBucket(const x86::Gp& to, const x86::Gp& table, const Value& key);  // for a key that is a symbol
  void branchToMethod(const Value& entry, bool isCall);
  void callHelper(vm::Helper helper);
  void recordSafepoint(const LiveRoots& roots);  // of the call just written

  // Code after the method's body, with the present origin. Returns its label.
  asmjit::Label outOfLine(std::function<void()> write);
  asmjit::Label faultLabel(vm::Fault fault);
  asmjit::Label jumpTable(std::vector<asmjit::Label> targets);  // of 32-bit distances from the table

  // The last four bytes written are to hold this frame's size, negated, which is known only at the end.
  void patchWithFrameSize() { frameSizePatches_.push_back(offset() - sizeof(int32_t)); }

  MachineCode finish();

 private:
  struct Deferred {
    asmjit::Label label;
    vm::CodeRange origin;
    std::function<void()> write;
  };

  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
  void loadFloating(Register to, const Value& value);
  void storeVector(x86::Mem to, const Place& from);
  void relocate(Relocation::Form form, const Value& constant);
  uint32_t keepPosition(uint32_t position);
  void writeData();

  const Graph& graph_;
  const FrameLayout& frame_;
  asmjit::CodeHolder holder_;
  asmjit::StringLogger logger_;
  x86::Assembler assembler_;
  MachineCode code_;
  vm::CodeRange origin_{0, vm::kUnprotected, vm::SourcePosition::kNone};
  std::vector<uint32_t> keptPositions_;
  std::vector<Deferred> deferred_;
  std::map<std::pair<uint32_t, VectorBytes>, asmjit::Label, std::greater<>> literals_;  // the largest first
  std::vector<std::pair<asmjit::Label, std::vector<asmjit::Label>>> jumpTables_;
  std::vector<uint32_t> frameSizePatches_;
};

}  // namespace cilbridge::jit
