#pragma once

// Finds library files by looking, where dlopen would load them.

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cilbridge::ffi {

// The file that the system's loader would try first for a name with no slash.
std::optional<std::string> findSystemLibrary(std::string_view fileName);

// For a name that no exact spelling matches: libver.so.1 for "ver", or libsqlite3.so.0 for "sqlite3.dll". It looks in
// the application's `directories`, then where the system's loader does, and passes over linker scripts. Throws
// DllNotFound if two major versions compete.
std::optional<std::string> findLooselyNamedLibrary(std::string_view name, std::span<const std::string> directories);

}  // namespace cilbridge::ffi
