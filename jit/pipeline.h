#pragma once

#include "jit/compiler.h"
#include "jit/import/importer.h"
#include "jit/x64/machine_code.h"

namespace cilbridge::jit {

// IL to machine code: the importer, the passes of one setting, and the code generator.
MachineCode translate(vm::Thread& thread, const ImportRequest& request, const Options& options);

}  // namespace cilbridge::jit
