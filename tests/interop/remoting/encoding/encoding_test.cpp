#include <gmock/gmock.h>

#include <random>
#include <string>

#include "interop/remoting/encoding/decoder.h"
#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/encoding/struct_layout.h"
#include "interop/remoting/encoding/wtf8.h"

namespace cilbridge::encoding {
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
  StructLayout layout;
  std::vector<uint32_t> offsets;
  offsets.reserve(widths.size());
  for (const Width width : widths) offsets.push_back(layout.add(width).offset);
  EXPECT_THAT(offsets, testing::ElementsAre(0, 8, 64, 0, 16, 1, 32, 128, 1, 48, 56, 160));
  EXPECT_EQ(layout.size().dataWords, 3);
  EXPECT_EQ(layout.size().pointers, 2);
}

TEST(Encoder, TwoPointersCanShareAnObject) {
  Encoder out(1024);
  const Position root = out.addStruct(Encoder::kRoot, {0, 3});
  out.addText(root + 2, std::string_view("shared"));
  out.alias(root, root + 2);
  const Words words = std::move(out).finish();
  const auto in = Decoder::ofSegment(words);
  const Target fields = in.structAt(in.root());
  EXPECT_EQ(Decoder::textOf(in.follow(fields.pointer(0))), "shared");
  EXPECT_EQ(in.follow(fields.pointer(0)).start, in.follow(fields.pointer(2)).start);
  EXPECT_TRUE(fields.pointer(1).isNull());
  EXPECT_TRUE(fields.pointer(3).isNull());
}

TEST(Encoder, StopsAtItsLimit) {
  Encoder out(64);
  out.addList(Encoder::kRoot, Width::Byte, 56);
  EXPECT_THROW(out.addList(Encoder::kRoot, Width::Byte, 1), DataError);
}

TEST(Decoder, NoPointerLeadsOutOfTheMessage) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  int followed = 0;
  for (int round = 0; round < 5000; ++round) {
    Words words(4);
    for (Word& word : words) word = random() & 0x0001'001F'0000'000F;
    const auto in = Decoder::ofSegment(words);
    try {
      const Target target = in.follow(in.root());
      if (target.start == nullptr) continue;
      ++followed;
      ASSERT_GE(target.start, words.data());
      ASSERT_LE(target.start + target.words(), words.data() + words.size());
    } catch (const DataError&) {
      continue;
    }
  }
  EXPECT_GT(followed, 100);
}

}  // namespace
}  // namespace cilbridge::encoding
