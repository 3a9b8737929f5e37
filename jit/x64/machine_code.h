#pragma once

#include <memory>
#include <string>
#include <vector>

#include "jit/ir/graph.h"

namespace cilbridge::jit {

struct Relocation {
  enum class Form : uint8_t {
    Absolute64,
    Relative32,
    Bucket32,  // the offset of the address's bucket in a DispatchTable
  };

  Form form;
  uint32_t offset;
  Symbol symbol;
  int64_t address;  // in this process

  uint32_t size() const { return form == Form::Absolute64 ? sizeof(int64_t) : sizeof(int32_t); }
};

// Code that can be placed anywhere, once its relocations are applied.
struct MachineCode {
  std::vector<uint8_t> bytes;
  std::vector<Relocation> relocations;
  std::unique_ptr<vm::CompiledMethod> description = std::make_unique<vm::CompiledMethod>();
  std::string listing;
};

// Allocates registers and encodes instructions in one pass over blocks that have been laid out.
MachineCode generateCode(Graph& graph, bool wantsListing);

}  // namespace cilbridge::jit
