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

// Absolute, with links resolved. Nothing if there is no such file.
std::optional<std::string> realPath(const std::string& path);
bool isFile(const std::string& path);

std::string joinPath(std::string_view directory, std::string_view name);
std::string parentOf(std::string_view path);
std::string_view fileNameOf(std::string_view path);
// The file's name without its last extension.
std::string_view stemOf(std::string_view path);

}  // namespace cilbridge::resolver
