#pragma once

#include <string>

#include "diagnostics/code_description.h"

namespace cilbridge::diagnostics {

struct DwarfSections {
  std::string abbreviations;
  std::string info;
  std::string lines;
};

// One unit of DWARF 4, with the method, what is inlined in it, and their lines. All empty if no line is known.
DwarfSections toDwarf(const CodeDescription& code);

template <class T>
void appendBytes(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace cilbridge::diagnostics
