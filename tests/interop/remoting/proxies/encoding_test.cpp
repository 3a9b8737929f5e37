#include <gmock/gmock.h>

#include <random>
#include <string>

#include "interop/remoting/proxies/struct_layout.h"
#include "interop/remoting/proxies/wtf8.h"

namespace cilbridge::remoting {
namespace {

std::string encoded(std::u16string_view text) {
  std::string bytes(wtf8Length(text), '\0');
  encodeWtf8(text, bytes.data());
  return bytes;
}

TEST(Wtf8, WellFormedTextIsUtf8) { EXPECT_EQ(encoded(u"aé€😀"), "aé€😀"); }

TEST(Wtf8, EveryStringSurvives) {
  const std::u16string units{0, 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFF};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  for (int round = 0; round < 2000; ++round) {
    std::u16string text;
    for (size_t length = random() % 6; length > 0; --length) text += units[random() % units.size()];
    const std::string bytes = encoded(text);
    ASSERT_EQ(utf16Length(bytes), text.size());
    std::u16string decoded(text.size(), u'?');
    decodeWtf8(bytes, decoded.data());
    ASSERT_EQ(decoded, text);
  }
}

TEST(Wtf8, RefusesIllFormedBytes) {
  for (const char* bytes : {"\x80", "\xC3", "\xC3z", "\xC0\x80", "\xE0\x9F\xBF", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_EQ(utf16Length(bytes), std::nullopt) << testing::PrintToString(bytes);
  }
}

// As `capnp compile -ocapnp` prints them for fields of these types.
TEST(StructLayout, MatchesTheSchemaCompiler) {
  using enum Width;
  const std::vector widths{Bit,      Byte,      EightBytes, Pointer, TwoBytes, Bit,
                           TwoBytes, FourBytes, Pointer,    Byte,    Byte,     FourBytes};
  const StructLayout layout = StructLayout::of(widths);
  std::vector<uint32_t> offsets;
  for (const auto slot : layout.slots) offsets.push_back(slot.offset);
  EXPECT_THAT(offsets, testing::ElementsAre(0, 8, 64, 0, 16, 1, 32, 128, 1, 48, 56, 160));
  EXPECT_EQ(layout.dataWords, 3);
  EXPECT_EQ(layout.pointers, 2);
}

}  // namespace
}  // namespace cilbridge::remoting
