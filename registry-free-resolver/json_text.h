#pragma once

#include <string>

namespace cilbridge::resolver {

constexpr size_t kMaxJsonFileSize = size_t{64} << 20;
constexpr size_t kMaxJsonDepth = 64;

// Reads a JSON file as editors save it, and returns UTF-8 with any trailing commas blanked out. Comments are left for
// the parser. Throws FileLoad if the file is past a limit.
std::string readJsonText(const std::string& path);

}  // namespace cilbridge::resolver
