#include "cls-checker/model/identifier.h"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "metadata/error.h"
#include "metadata/text.h"

namespace cilbridge::cls {
namespace {

// Annex 7 of Unicode Technical Report 15.
constexpr uint32_t kStartCategories = U_GC_L_MASK | U_GC_NL_MASK;
constexpr uint32_t kLaterCategories =
    kStartCategories | U_GC_MN_MASK | U_GC_MC_MASK | U_GC_ND_MASK | U_GC_PC_MASK | U_GC_CF_MASK;

bool isAscii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) <= INT8_MAX; });
}

icu::UnicodeString decoded(std::string_view text) {
  return icu::UnicodeString::fromUTF8({text.data(), static_cast<int32_t>(text.size())});
}

icu::UnicodeString normalized(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFCInstance(status);
  CILBRIDGE_CHECK(normalizer != nullptr, "ICU has no tables for form NFC");
  return normalizer->normalize(text, status);
}

std::string describeCharacter(UChar32 c) {
  return c > ' ' && c <= '~' ? fmt::format("'{}'", static_cast<char>(c)) : fmt::format("U+{:04X}", c);
}

}  // namespace

std::optional<std::string> identifierFault(std::string_view name) {
  if (name.empty()) return "is empty";
  const icu::UnicodeString text = decoded(name);
  for (int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    const UChar32 c = text.char32At(i);
    if ((U_GET_GC_MASK(c) & (i == 0 ? kStartCategories : kLaterCategories)) != 0) continue;
    return fmt::format("{} {}", i == 0 ? "starts with" : "contains", describeCharacter(c));
  }
  if (!isAscii(name) && normalized(text) != text) return "is not in Unicode normalization form C";
  return std::nullopt;
}

std::string foldedName(std::string_view name) {
  if (isAscii(name)) return toLowerAscii(name);
  const icu::UnicodeString text = normalized(decoded(name));
  icu::UnicodeString folded;
  for (int32_t i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    if (u_charType(text.char32At(i)) != U_FORMAT_CHAR) folded.append(u_tolower(text.char32At(i)));
  }
  std::string bytes;
  return folded.toUTF8String(bytes);
}

std::string_view withoutArity(std::string_view typeName) {
  const size_t last = typeName.find_last_not_of("0123456789");
  return last != std::string_view::npos && typeName[last] == '`' ? typeName.substr(0, last) : typeName;
}

}  // namespace cilbridge::cls
