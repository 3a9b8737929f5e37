#pragma once

#include <charconv>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "gc/mapping.h"

// The short texts under /proc and /sys.
namespace cilbridge::gc {

// Empty if the file cannot be read.
inline std::string readKernelFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(8 * kKibibyte, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// Nothing for "max" and -1, by which the kernel says that there is no limit.
inline std::optional<size_t> numberAfter(std::string_view text, std::string_view key = "") {
  size_t position = text.find(key);
  if (position != std::string_view::npos) position = text.find_first_not_of(' ', position + key.size());
  if (position == std::string_view::npos) return std::nullopt;
  size_t value = 0;
  if (std::from_chars(text.data() + position, text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

}  // namespace cilbridge::gc
