#pragma once

// Finds the libraries and functions that imports name. It may run the program's resolvers.

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "interop/ffi/native_library.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

using SearchPath = std::optional<uint32_t>;  // a DllImportSearchPath

// Asks a custom load context's LoadUnmanagedDll, then probes, then raises ResolvingUnmanagedDll. Without a search path,
// the assembly's own [DefaultDllImportSearchPaths] holds.
LibrarySearch findLibrary(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath);

// Where an import's stub finds its function: null until it is bound.
std::atomic<const void*>& targetCellOf(vm::Thread& thread, types::Method& import);

// Fills that cell, asking the assembly's DllImportResolver before findLibrary. Keeps errno. Throws DllNotFound or
// EntryPointNotFound, and tries afresh the next time.
const void* bindImport(vm::Thread& thread, types::Method* import);

}  // namespace cilbridge::ffi
