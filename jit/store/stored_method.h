#pragma once

// The body of a record: one method's machine code, its relocations and the tables that describe its frames.

#include <optional>

#include "jit/import/importer.h"
#include "jit/store/assembly_table.h"
#include "jit/store/own_image.h"
#include "jit/x64/machine_code.h"

namespace cilbridge::jit {

// Empty if the code mentions something that another process could not find.
std::optional<Bytes> encodeMethod(const ImportRequest& request, const MachineCode& code, AssemblyTable& assemblies,
                                  const OwnImage& own);

// As if the request had been compiled: it loads what the code mentions, and sets up the profile. Throws Error.
MachineCode decodeMethod(vm::Thread& thread, const ImportRequest& request, Blob body, AssemblyTable& assemblies,
                         const OwnImage& own);

}  // namespace cilbridge::jit
