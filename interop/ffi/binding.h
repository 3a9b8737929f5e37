#pragma once

// Finds the libraries and functions that imports name. It may run the program's resolvers.

#include <atomic>
#include <string_view>

#include "interop/ffi/loading/import_search.h"
#include "interop/ffi/loading/native_library.h"
#include "runtime/types/method.h"
#include "runtime/types/module.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

class Stub;

// Asks a custom load context's LoadUnmanagedDll, then probes, then raises ResolvingUnmanagedDll. Without a search path,
// the assembly's own [DefaultDllImportSearchPaths] holds.
LibrarySearch findLibrary(vm::Thread& thread, types::Assembly& assembly, std::string_view name, SearchPath searchPath);

// Where an import's stub finds its function: null until it is bound.
std::atomic<const void*>& targetCellOf(vm::Thread& thread, types::Method& import);

// Fills that cell, asking the assembly's DllImportResolver before findLibrary, and trying looser names after it. Keeps
// errno. Throws DllNotFound or EntryPointNotFound, and tries afresh the next time.
const void* bindImport(vm::Thread& thread, types::Method* import);

// Leaves the address of the function on the stack, binding it if need be.
void loadImportTarget(Stub& stub, types::Method& import);

}  // namespace cilbridge::ffi
