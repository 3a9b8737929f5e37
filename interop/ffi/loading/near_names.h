#pragma once

#include <string>
#include <string_view>

#include "interop/ffi/loading/elf_file.h"

namespace cilbridge::ffi {

// " Did you mean 'a' or 'b'?", for the symbols that are a slip of the hand from `wanted` or are a C++ function of that
// name. Empty if there are none.
std::string suggestSymbols(std::string_view wanted, const ExportedSymbols& symbols);

}  // namespace cilbridge::ffi
