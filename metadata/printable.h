#pragma once

#include <string>
#include <string_view>

namespace cilbridge {

// Text from a file, fit for one line of a terminal: control characters, line breaks and the marks that reorder text
// become \uXXXX, and ill-formed UTF-8 becomes U+FFFD.
std::string printable(std::string_view text);

}  // namespace cilbridge
