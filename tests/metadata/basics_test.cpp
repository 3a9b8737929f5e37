#include <algorithm>
#include <random>

#include "metadata/arena.h"
#include "metadata/assembly_name.h"
#include "metadata/text.h"
#include "test_support.h"

namespace cilbridge::metadata {
namespace {

TEST(Error, FailFormatsItsMessage) {
  EXPECT_THAT([] { fail(ErrorKind::TypeLoad, "no type {} in {}", "A", 7); },
              failsWith(ErrorKind::TypeLoad, "no type A in 7"));
}

TEST(ErrorDeathTest, AFailedCheckSaysWhereAndWhy) {
  EXPECT_DEATH(CILBRIDGE_CHECK(std::string("a").empty(), "the reason"), "basics_test.cpp:[0-9]+: the reason");
}

TEST(Arena, BlocksAreZeroedAlignedAndDisjoint) {
  Arena arena;
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const size_t size = random() % (i % 100 == 0 ? 100'000 : 100);
    const size_t alignment = size_t{1} << random() % 10;
    auto* block = static_cast<uint8_t*>(arena.allocate(size, alignment));
    ASSERT_NE(block, nullptr);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(block) % alignment, 0U);
    ASSERT_TRUE(std::all_of(block, block + size, [](uint8_t byte) { return byte == 0; }));
    std::fill_n(block, size, 0xFF);
  }
}

TEST(Arena, DestroysWhatItMade) {
  const auto shared = std::make_shared<int>();
  {
    Arena arena;
    arena.make<std::shared_ptr<int>>(shared);
    const auto array = arena.makeArray<std::shared_ptr<int>>(2);
    array[1] = shared;
    arena.copy<std::shared_ptr<int>>(array);
    EXPECT_EQ(shared.use_count(), 4);
    EXPECT_EQ(arena.copy("text"), "text");
  }
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(Arena, RefusesASizeThatOverflows) {
  Arena arena;
  EXPECT_THROW(arena.allocate(SIZE_MAX - 4, 16), std::bad_alloc);
  EXPECT_THROW(arena.makeArray<uint64_t>(SIZE_MAX / 4), std::bad_alloc);
}

TEST(Text, ConvertsBothWays) {
  EXPECT_EQ(toUtf8(u"aé€😀"), "aé€😀");
  EXPECT_EQ(toUtf16("aé€😀"), u"aé€😀");
}

TEST(Text, ReplacesOnlyWhatIsIllFormed) {
  EXPECT_EQ(toUtf8(std::u16string{0xD800, u'x', 0xDC00}), "\uFFFDx\uFFFD");
  EXPECT_EQ(toUtf16("\xC3x\xFF"), u"\uFFFDx\uFFFD");
}

TEST(AssemblyName, DisplayNamesRoundTrip) {
  for (const char* text : {"Plain", "A, Version=1.2.3.4, Culture=neutral, PublicKeyToken=null",
                           "A.resources, Version=1.2, Culture=de-CH, PublicKeyToken=b77a5c561934e089, Retargetable=Yes",
                           R"(A\,B\=C)", R"(" padded ")"}) {
    EXPECT_EQ(AssemblyName::parse(text).displayName(), text);
  }
}

TEST(AssemblyName, IgnoresCaseAndSpaceInKeys) {
  EXPECT_EQ(AssemblyName::parse(" My Lib ,VERSION = '1.0.0.0',culture=NEUTRAL, ProcessorArchitecture=MSIL"),
            (AssemblyName{"My Lib", Version{1, 0, 0, 0}}));
}

TEST(AssemblyName, RefusesMalformedNames) {
  for (const char* text : {"", ",", "A,", "A=B", "A, Version", "A, Version=1", "A, Version=1.2.3.4.5",
                           "A, Version=1.70000", "A, Version=1.-2", "A, Culture=a, culture=b", "A, PublicKeyToken=12",
                           "A, PublicKeyToken=zzzzzzzzzzzzzzzz", "'A", "A\\", "A\\x"}) {
    EXPECT_THAT([text] { AssemblyName::parse(text); }, failsWith(ErrorKind::FileLoad, "not a valid assembly name"))
        << text;
  }
}

TEST(AssemblyName, TheStandardPublicKeyHasItsWellKnownToken) {
  EXPECT_EQ(AssemblyName::parse("A, PublicKey=00000000000000000400000000000000").publicKeyToken,
            (PublicKeyToken{0xB7, 0x7A, 0x5C, 0x56, 0x19, 0x34, 0xE0, 0x89}));
}

TEST(AssemblyName, ANewerVersionSatisfiesAReference) {
  EXPECT_TRUE(satisfies({2, 0, 0, 0}, {1, 9, 9, 9}));
  EXPECT_TRUE(satisfies({1, 2, 0, 0}, {1, 2, Version::kUnspecified, Version::kUnspecified}));
  EXPECT_FALSE(satisfies({1, 2, 3, 3}, {1, 2, 3, 4}));
}

}  // namespace
}  // namespace cilbridge::metadata
