#include "interop/remoting/encoding/wtf8.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace cilbridge::encoding {
namespace {

constexpr char32_t kHighSurrogates = 0xD800;
constexpr char32_t kLowSurrogates = 0xDC00;
constexpr unsigned kSurrogateBits = 10;
constexpr char32_t kSurrogateMask = (1U << kSurrogateBits) - 1;
constexpr char32_t kFirstSupplementary = 0x10000;

constexpr unsigned kTrailBits = 6;
constexpr uint8_t kTrailMask = (1U << kTrailBits) - 1;
constexpr uint8_t kTrailTag = 0x80;
constexpr size_t kLongestSequence = 4;
// By the length of a sequence: the tag of its first byte, and the first code point that it cannot hold.
constexpr std::array<uint8_t, kLongestSequence + 1> kLeadTags = {0, 0, 0xC0, 0xE0, 0xF0};
constexpr std::array<char32_t, kLongestSequence + 1> kCodePointEnds = {0, 0x80, 0x800, 0x10000, 0x110000};

size_t sequenceLength(char32_t point) {
  size_t length = 1;
  while (point >= kCodePointEnds[length]) ++length;
  return length;
}

template <class Visit>
void forEachCodePoint(std::u16string_view text, Visit visit) {
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t point = text[i];
    if ((point & ~kSurrogateMask) == kHighSurrogates && i + 1 < text.size() &&
        (text[i + 1] & ~kSurrogateMask) == kLowSurrogates) {
      point = kFirstSupplementary + ((point & kSurrogateMask) << kSurrogateBits | (text[++i] & kSurrogateMask));
    }
    visit(point);
  }
}

// Stops at an ill-formed sequence, and returns whether there was none.
template <class Visit>
bool forEachCodePoint(std::string_view bytes, Visit visit) {
  for (size_t i = 0; i < bytes.size();) {
    const auto lead = static_cast<uint8_t>(bytes[i++]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    char32_t point = lead;
    if (length != 0) {
      if (length == 1 || length > kLongestSequence || length - 1 > bytes.size() - i) return false;
      point = lead - kLeadTags[length];
      for (const size_t end = i + length - 1; i < end; ++i) {
        const auto trail = static_cast<uint8_t>(bytes[i]);
        if ((trail & ~kTrailMask) != kTrailTag) return false;
        point = point << kTrailBits | (trail & kTrailMask);
      }
      if (point < kCodePointEnds[length - 1] || point >= kCodePointEnds[length]) return false;
    }
    visit(point);
  }
  return true;
}

template <class Character>
bool isAscii(std::basic_string_view<Character> text) {
  char32_t all = 0;
  for (const Character unit : text) all |= static_cast<std::make_unsigned_t<Character>>(unit);
  return all < kCodePointEnds[1];
}

}  // namespace

size_t wtf8Length(std::u16string_view text) {
  if (isAscii(text)) return text.size();
  size_t length = 0;
  forEachCodePoint(text, [&](char32_t point) { length += sequenceLength(point); });
  return length;
}

void encodeWtf8(std::u16string_view text, char* out) {
  if (isAscii(text)) {
    std::copy(text.begin(), text.end(), out);
    return;
  }
  forEachCodePoint(text, [&](char32_t point) {
    const size_t length = sequenceLength(point);
    for (size_t i = length - 1; i > 0; --i, point >>= kTrailBits) {
      out[i] = static_cast<char>(kTrailTag | (point & kTrailMask));
    }
    out[0] = static_cast<char>(kLeadTags[length] | point);
    out += length;
  });
}

std::optional<size_t> utf16Length(std::string_view wtf8) {
  if (isAscii(wtf8)) return wtf8.size();
  size_t length = 0;
  if (!forEachCodePoint(wtf8, [&](char32_t point) { length += point < kFirstSupplementary ? 1 : 2; })) return {};
  return length;
}

void decodeWtf8(std::string_view wtf8, char16_t* out) {
  if (isAscii(wtf8)) {
    std::copy(wtf8.begin(), wtf8.end(), out);
    return;
  }
  forEachCodePoint(wtf8, [&](char32_t point) {
    if (point >= kFirstSupplementary) {
      *out++ = static_cast<char16_t>(kHighSurrogates | (point - kFirstSupplementary) >> kSurrogateBits);
      point = kLowSurrogates | (point & kSurrogateMask);
    }
    *out++ = static_cast<char16_t>(point);
  });
}

}  // namespace cilbridge::encoding
