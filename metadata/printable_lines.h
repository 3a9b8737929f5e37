#pragma once

#include <string>
#include <string_view>

#include "metadata/printable.h"

namespace cilbridge {

// For a message of several lines. Only a break before an indented line is kept, so no text can pose as a new message.
inline std::string printableLines(std::string_view text) {
  constexpr std::string_view kContinuation = "\n  ";
  std::string lines;
  for (size_t end = 0; (end = text.find(kContinuation)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    lines += printable(text.substr(0, end)) + '\n';
  }
  return lines + printable(text);
}

}  // namespace cilbridge
