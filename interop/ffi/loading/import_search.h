#pragma once

// What metadata and configuration say about where an import's function is. Nothing here loads a library.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "interop/ffi/loading/dll_map.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

using SearchPath = std::optional<uint32_t>;  // a DllImportSearchPath

// From [DefaultDllImportSearchPaths]. An import without one has its assembly's.
SearchPath searchPathOf(types::Assembly& assembly);
SearchPath searchPathOf(types::Method& import);

// As declared, and then remapped by the <dllmap> elements of its own assembly and of the application.
ImportName importNameOf(vm::Thread& thread, types::Method& import);

// What to give dlopen, in order: dotnet's spellings of the name.
std::vector<std::string> exactCandidates(vm::Thread& thread, types::Assembly& assembly, std::string_view name,
                                         SearchPath searchPath);
// The folders among those candidates.
std::vector<std::string> directoriesOf(const std::vector<std::string>& candidates);

}  // namespace cilbridge::ffi
