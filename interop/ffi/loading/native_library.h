#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/error.h"

namespace cilbridge::ffi {

// The outcome of trying to open a library under one or more names.
struct LibrarySearch {
  void* handle = nullptr;
  bool foundLibrary = false;       // one that does not load; a linker script is none
  std::string cause;               // of the first file that exists but does not load
  std::vector<std::string> tried;  // names with no file behind them

  // A DllNotFound whose first line gives the cause.
  [[nodiscard]] Error error(std::string_view name) const;
};

// Stops at the first that loads. It runs the library's constructors, so the thread should be in native mode.
LibrarySearch openLibrary(std::span<const std::string> candidates);
void closeLibrary(void* handle);

// Null if the library lacks it.
void* findSymbol(void* handle, const std::string& name);
// An EntryPointNotFound that names the library's file.
Error missingSymbol(void* handle, std::string_view name);

}  // namespace cilbridge::ffi
