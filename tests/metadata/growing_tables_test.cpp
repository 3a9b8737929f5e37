#include "metadata/growing_tables.h"

#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>

#include "metadata/error.h"
#include "metadata/image.h"

namespace cilbridge::metadata {
namespace {

class GrowingTablesTest : public testing::Test {
 protected:
  Token addType(std::string_view name) { return tables.add(Table::TypeDef, {0U, name, "Ns", Token()}); }
  Token addField(Token type, std::string_view name) { return tables.addMember(Table::Field, type, {0U, name, Blob()}); }

  std::unique_ptr<Image> image = Image::makeGrowing("test");
  GrowingTables& tables = *image->growth();
};

TEST_F(GrowingTablesTest, MembersOfSeveralTypesMayBeInterleaved) {
  const Token first = addType("First");
  const Token second = addType("Second");
  const Token x = addField(first, "x");
  const Token y = addField(second, "y");
  const TokenRange earlier = image->fieldsOf(first);
  const Token z = addField(first, "z");

  const TokenRange fields = image->fieldsOf(first);
  EXPECT_EQ(std::vector(fields.begin(), fields.end()), (std::vector{x, z}));
  EXPECT_EQ(std::vector(earlier.begin(), earlier.end()), std::vector{x});
  EXPECT_EQ(image->ownerOf(y), second);
  EXPECT_EQ(image->field(z).name, "z");
}

TEST_F(GrowingTablesTest, InterningAndPuttingAddNoSecondRow) {
  EXPECT_EQ(tables.intern(Table::ModuleRef, {"libc"}), tables.intern(Table::ModuleRef, {"libc"}));
  EXPECT_NE(tables.intern(Table::ModuleRef, {"libc"}), tables.intern(Table::ModuleRef, {"libm"}));
  const Token field = addField(addType("Type"), "field");
  tables.put(Table::FieldLayout, {4U, field});
  tables.put(Table::FieldLayout, {8U, field});
  EXPECT_EQ(image->fieldOffsetOf(field), 8U);
  EXPECT_EQ(image->rowCount(Table::FieldLayout), 1U);
}

TEST_F(GrowingTablesTest, BadTokensAreRefused) {
  const Token field = addField(addType("Type"), "field");
  EXPECT_THROW(addField({Table::TypeDef, 2}, "orphan"), Error);
  EXPECT_THROW(addField(field, "in a field"), Error);
  EXPECT_THROW(tables.add(Table::TypeDef, {0U, "Derived", "", field}), Error);
  EXPECT_THROW(image->field({Table::Field, 2}), Error);
  EXPECT_THROW(image->dataAt(tables.addData({}, 4), 5), Error);
  EXPECT_EQ(image->rowCount(Table::Field), 1U);
}

TEST_F(GrowingTablesTest, AReaderSeesWholeRowsWhileTheyAreAdded) {
  constexpr uint32_t kCount = 2000;
  const Token type = addType("Type");
  std::thread writer([&] {
    for (uint32_t row = 1; row <= kCount; ++row) addField(type, std::to_string(row));
  });
  for (uint32_t seen = 0; seen < kCount; std::this_thread::yield()) {
    const TokenRange fields = image->fieldsOf(type);
    for (; seen < fields.size(); ++seen) EXPECT_EQ(image->field(fields[seen]).name, std::to_string(seen + 1));
  }
  writer.join();
}

}  // namespace
}  // namespace cilbridge::metadata
