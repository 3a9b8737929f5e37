#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/vm/compiled_method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::diagnostics {

struct SourceFrame {
  std::string method;
  std::string file;  // empty, and the line 0, if there is no PDB
  uint32_t line = 0;
};

// A run of instructions, and the frames that a trace shows for it, the inlined ones first. A stub has none.
struct CodeRow {
  uint32_t start;
  uint32_t end;
  std::vector<SourceFrame> frames;
};

// Machine code in the programmer's terms. All its text is printable, and it may outlive the method.
struct CodeDescription {
  std::string name;
  uintptr_t address;
  uint32_t size;
  std::vector<CodeRow> rows;  // ascending
};

std::string nameOf(types::Method& method);
CodeDescription describe(vm::Thread& thread, const vm::CompiledMethod& code);

}  // namespace cilbridge::diagnostics
