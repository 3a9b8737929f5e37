#pragma once

#include <vector>

#include "jit/import/operand.h"
#include "jit/import/variables.h"
#include "metadata/il.h"
#include "metadata/il_scan.h"
#include "runtime/vm/il_source.h"

namespace cilbridge::jit {

using metadata::IlBlock;
using metadata::IlScan;

using EvaluationStack = std::vector<Operand>;

struct Prefixes {
  types::Type* constrained = nullptr;
  bool isTail = false;
  bool isVolatile = false;
  bool isReadOnly = false;
};

// The state of one method whose IL is being read: the one being compiled, or one inlined into it.
struct Frame {
  Frame(Context& context, types::Method& method, const vm::IlSource& source, Frame* caller);

  Context& context;
  types::Method& method;
  const vm::IlSource& source;
  Frame* caller;
  uint32_t depth;
  uint32_t inlinedAt;
  size_t argumentCount;
  IlScan scan;
  Variables variables;

  EvaluationStack stack;
  Prefixes prefixes;
  const IlBlock* block = nullptr;
  uint32_t nextOffset = 0;  // of the instruction after the current one

  types::Type& argumentType(size_t index) const;
  void setPosition(uint32_t ilOffset);
  std::optional<metadata::Instruction> peek() const;  // the next instruction, if it is in this block
  bool isInLoop() const { return (block != nullptr && block->isInLoop) || (caller != nullptr && caller->isInLoop()); }
  bool isAboutToThrow() const { return block != nullptr && block->endsInThrow; }

  void push(const Operand& operand);  // nothing, for a void result
  void push(Value* value) { push(Operand::scalar(value)); }
  Operand pop();
  std::vector<Operand> pop(size_t count);
};

}  // namespace cilbridge::jit
