#pragma once

#include <cstdint>
#include <vector>

#include "metadata/method_body.h"

namespace cilbridge::metadata {

struct IlBlock {
  uint32_t start = 0;
  uint32_t end = 0;
  uint32_t predecessorCount = 0;
  bool isLoopHeader = false;  // the target of a backward branch
  bool isInLoop = false;
  bool endsInThrow = false;
};

struct VariableUse {
  uint32_t storeCount = 0;
  bool isAddressTaken = false;
};

// What one pass over a method's IL tells, without resolving any token.
struct IlScan {
  std::vector<IlBlock> blocks;
  std::vector<VariableUse> variables;  // the arguments, then the locals
  bool returns = false;
  bool hasLoops = false;
  bool hasTailCalls = false;  // or jmp
  bool hasLocalloc = false;
  bool hasRethrow = false;

  size_t blockAt(uint32_t offset) const;  // throws InvalidProgram if no block starts there
};

// Throws InvalidIl for a bad instruction, variable index or branch target, whether or not control can reach it.
IlScan scanIl(const MethodBody& body, size_t argumentCount, size_t localCount);

}  // namespace cilbridge::metadata
