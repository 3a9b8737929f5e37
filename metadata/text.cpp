#include "metadata/text.h"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <iterator>

namespace cilbridge {
namespace {

namespace utf = boost::nowide::utf;

constexpr utf::code_point kReplacementCharacter = 0xFFFD;

// Boost's convert_string also swallows the valid character that follows a broken sequence.
template <class To, class From>
std::basic_string<To> transcode(std::basic_string_view<From> text) {
  std::basic_string<To> result;
  result.reserve(text.size());
  for (auto position = text.begin(); position != text.end();) {
    const auto start = position;
    utf::code_point character = utf::utf_traits<From>::decode(position, text.end());
    if (character == utf::illegal || character == utf::incomplete) {
      character = kReplacementCharacter;
      position = start + 1;
    }
    utf::utf_traits<To>::encode(character, std::back_inserter(result));
  }
  return result;
}

char foldAscii(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

std::string toUtf8(std::u16string_view text) { return transcode<char>(text); }

std::u16string toUtf16(std::string_view text) { return transcode<char16_t>(text); }

std::string toLowerAscii(std::string_view text) {
  std::string result(text);
  std::transform(result.begin(), result.end(), result.begin(), foldAscii);
  return result;
}

bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](char a, char b) { return foldAscii(a) == foldAscii(b); });
}

}  // namespace cilbridge
