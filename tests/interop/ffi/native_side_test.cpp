// Native layouts, against the C++ compiler's, and the messages for libraries that do not load.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstddef>
#include <fstream>

#include "interop/ffi/loading/native_library.h"
#include "interop/ffi/native_layout.h"

namespace cilbridge::ffi {
namespace {

using testing::HasSubstr;

struct Record {
  uint8_t flag;
  std::array<int16_t, 3> scores;
  double weight;
  uint8_t last;
};

#pragma pack(push, 2)
struct PackedRecord {
  uint8_t tag;
  int64_t stamp;
  uint8_t last;
};
#pragma pack(pop)

TEST(NativeLayout, PadsAsTheCompilerDoes) {
  NativeLayoutBuilder builder(0);
  builder.add(NativeLayout::scalar(1));
  EXPECT_EQ(builder.add(NativeLayout::scalar(2).repeated(3)), offsetof(Record, scores));
  EXPECT_EQ(builder.add(NativeLayout::scalar(8, true)), offsetof(Record, weight));
  EXPECT_EQ(builder.add(NativeLayout::scalar(1)), offsetof(Record, last));
  const NativeLayout layout = builder.finish();
  EXPECT_EQ(layout.size, sizeof(Record));
  EXPECT_EQ(layout.alignment, alignof(Record));
  EXPECT_EQ(layout.classify().count, 0);
}

TEST(NativeLayout, PacksAsTheCompilerDoesAndThenTravelsInMemory) {
  NativeLayoutBuilder builder(2);
  builder.add(NativeLayout::scalar(1));
  EXPECT_EQ(builder.add(NativeLayout::scalar(8)), offsetof(PackedRecord, stamp));
  EXPECT_EQ(builder.add(NativeLayout::scalar(1)), offsetof(PackedRecord, last));
  const NativeLayout layout = builder.finish();
  EXPECT_EQ(layout.size, sizeof(PackedRecord));
  EXPECT_EQ(layout.classify().count, 0);
}

TEST(NativeLayout, AnIntegerInAUnionWinsItsEightbyte) {
  NativeLayoutBuilder builder(0);
  builder.add(NativeLayout::scalar(4, true).repeated(3), 0);
  builder.add(NativeLayout::scalar(4), 0);
  const types::Classification classes = builder.finish().classify();
  EXPECT_EQ(classes.count, 2);
  EXPECT_THAT(classes.eightbytes, testing::ElementsAre(types::EightbyteClass::Integer, types::EightbyteClass::Sse));
}

TEST(NativeLayout, RefusesTwoGibibytes) { EXPECT_THROW((void)NativeLayout::scalar(8).repeated(1U << 28), Error); }

TEST(NativeLibrary, TakesTheFirstCandidateThatLoads) {
  const LibrarySearch search = openLibrary(std::vector<std::string>{"libcilbridge-absent.so", "libm.so.6"});
  ASSERT_NE(search.handle, nullptr);
  EXPECT_NE(findSymbol(search.handle, "hypot"), nullptr);
  EXPECT_EQ(findSymbol(search.handle, "hypotenuse"), nullptr);
  EXPECT_THAT(missingSymbol(search.handle, "hypotenuse").what(),
              testing::AllOf(HasSubstr("'hypotenuse'"), HasSubstr("/libm.so.6")));
  closeLibrary(search.handle);
}

TEST(NativeLibrary, TheFirstLineNamesTheFileThatDoesNotLoad) {
  const std::string path = fmt::format("{}libbroken{}.so", testing::TempDir(), getpid());
  std::ofstream(path) << std::string(256, 'x');
  const LibrarySearch search = openLibrary(std::vector<std::string>{"libcilbridge-absent.so", path});
  unlink(path.c_str());
  const std::string message = search.error("broken").what();
  EXPECT_THAT(message.substr(0, message.find('\n')), HasSubstr(path + " does not load: invalid ELF header"));
  EXPECT_THAT(message, HasSubstr("not found: libcilbridge-absent.so"));
}

}  // namespace
}  // namespace cilbridge::ffi
