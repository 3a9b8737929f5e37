#pragma once

#include <string>

#include "diagnostics/code_description.h"

namespace cilbridge::diagnostics {

// An ELF object that names the code where it lies. It needs no call frame information: a debugger knows the prologue.
std::string toSymbolFile(const CodeDescription& code);

}  // namespace cilbridge::diagnostics
