#pragma once

#include <string>
#include <string_view>

namespace cilbridge {

// Ill-formed input becomes U+FFFD.
std::string toUtf8(std::u16string_view text);
std::u16string toUtf16(std::string_view text);

// For assembly, culture and file names. Only ASCII letters are folded, whatever the locale.
std::string toLowerAscii(std::string_view text);
bool equalsIgnoringCase(std::string_view left, std::string_view right);

}  // namespace cilbridge
