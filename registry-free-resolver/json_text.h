#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace cilbridge::resolver {

constexpr size_t kMaxJsonFileSize = size_t{64} << 20;
constexpr size_t kMaxJsonDepth = 64;

// The UTF-8 of a file that is in that, or in UTF-16 with a byte order mark, as Windows PowerShell writes.
std::string decodeText(std::span<const uint8_t> bytes);

// Reads a JSON file as editors save it, and returns UTF-8 with any trailing commas blanked out. Comments are left for
// the parser. Throws FileLoad if the file is past a limit.
std::string readJsonText(const std::string& path);

}  // namespace cilbridge::resolver
