#include "metadata/printable.h"

#include <fmt/core.h>

#include <algorithm>

#include "metadata/text.h"

namespace cilbridge {
namespace {

bool steersTerminal(char16_t unit) {
  const bool isControl = unit < u' ' || (unit >= u'\x7F' && unit <= u'\x9F');
  const bool breaksOrReorders = (unit >= u'\u2028' && unit <= u'\x202E') || (unit >= u'\x2066' && unit <= u'\x2069');
  return isControl || breaksOrReorders;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
  std::u16string shown;
  for (const char16_t unit : toUtf16(text)) {
    if (steersTerminal(unit)) {
      shown += toUtf16(fmt::format("\\u{:04X}", static_cast<unsigned>(unit)));
    } else {
      shown += unit;
    }
  }
  return toUtf8(shown);
}

}  // namespace cilbridge
