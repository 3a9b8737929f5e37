#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cilbridge::resolver {

// Sorted. Empty if the folder cannot be read.
std::vector<std::string> listDirectory(const std::string& directory);

// The path of the entry with this name, whatever its case; the exact spelling is preferred.
// The name is compared with the folder's entries, so it cannot lead out of the folder.
std::optional<std::string> findEntry(const std::string& directory, std::string_view name);

// A path from a configuration file, taken from `directory` unless it is absolute. As such a file may come from Windows,
// backslashes separate too, and each part matches in any case. A part that does not exist stays as it is written.
std::string locate(const std::string& directory, std::string_view path);

// Absolute, with links resolved. Nothing if there is no such file.
std::optional<std::string> realPath(const std::string& path);
bool isFile(const std::string& path);

std::string joinPath(std::string_view directory, std::string_view name);
std::string parentOf(std::string_view path);
std::string_view fileNameOf(std::string_view path);
// The file's name without its last extension.
std::string_view stemOf(std::string_view path);
bool hasExtension(std::string_view name, std::string_view extension);  // whatever its case

}  // namespace cilbridge::resolver
