#include "metadata/custom_attribute.h"
#include "test_support.h"

namespace cilbridge::metadata {
namespace {

std::vector<uint32_t> rowNumbers(TokenRange range) {
  std::vector<uint32_t> numbers;
  for (const Token token : range) numbers.push_back(token.row());
  return numbers;
}

Token addType(ImageBuilder& builder, std::string_view name, uint16_t firstField = 1) {
  return builder.add(Table::TypeDef, {0, 0, builder.string(name), 0, 0, firstField, 1});
}

// Puts one attribute, Ns.Mark, on the module.
std::unique_ptr<Image> imageWithAttribute(const Bytes& constructorSignature, const Bytes& value) {
  ImageBuilder builder;
  builder.add(Table::TypeRef, {0, builder.string("Mark"), builder.string("Ns")});
  builder.add(Table::TypeRef, {0, builder.string("Type"), builder.string("System")});
  builder.add(Table::MemberRef, {1 << 3 | 1, builder.string(".ctor"), builder.blob(constructorSignature)});
  builder.add(Table::CustomAttribute, {1 << 5 | 7, 1 << 3 | 3, builder.blob(value)});
  return builder.build();
}

constexpr Token kFirstAttribute(Table::CustomAttribute, 1);

TEST(Image, NamesTheFileAndWhyItIsNoAssembly) {
  const auto load = [](const Bytes& bytes) { return [bytes] { Image::fromBytes(bytes, "X.dll"); }; };
  EXPECT_THAT(load({}), failsWith(ErrorKind::BadImage, "X.dll: not a .NET assembly: the file is empty"));
  EXPECT_THAT(load({'h', 'i'}), failsWith(ErrorKind::BadImage, "does not start as a PE file"));
  EXPECT_THAT([] { Image::open("/proc/self/exe"); }, failsWith(ErrorKind::BadImage, "native ELF"));
  EXPECT_THAT([] { Image::open("/no/such.dll"); }, failsWith(ErrorKind::FileNotFound, "/no/such.dll"));
  EXPECT_THAT([] { Image::open("/"); }, failsWith(ErrorKind::FileLoad, "directory"));

  Bytes native = ImageBuilder().bytes();
  constexpr size_t kCliRvaSecondByte = 0x40 + 24 + 208 + 1;
  native.at(kCliRvaSecondByte) = 0;
  EXPECT_THAT(load(native), failsWith(ErrorKind::BadImage, "native Windows binary"));
}

TEST(Image, RefusesEveryTruncation) {
  for (Bytes bytes = ImageBuilder().bytes(); bytes.size() > 2;) {
    bytes.pop_back();
    ASSERT_THAT([&] { Image::fromBytes(bytes, "X.dll"); },
                failsWith(ErrorKind::BadImage, "X.dll: the file is truncated"));
  }
}

TEST(Image, ChecksTokensAndIndexes) {
  ImageBuilder builder;
  const Token badName = builder.add(Table::ModuleRef, {0x7777});
  const Token badScope = builder.add(Table::TypeRef, {5 << 2 | 2, 0, 0});
  const auto image = builder.build();
  EXPECT_EQ(image->module().name, "Test.dll");
  EXPECT_FALSE(image->contains(Token(0xFF000001)));
  EXPECT_THAT([&] { image->moduleRef(badName); }, failsWith(ErrorKind::BadImage, "outside the #Strings heap"));
  EXPECT_THAT([&] { image->typeRef(badScope); }, failsWith(ErrorKind::BadImage, "does not exist"));
  EXPECT_THAT([&] { image->assembly(); }, failsWith(ErrorKind::BadImage, "no assembly manifest"));
  for (const Token token : {Token(Table::TypeRef, 0), Token(Table::TypeRef, 2), badName}) {
    EXPECT_THAT([&] { image->typeRef(token); }, failsWith(ErrorKind::BadImage, "rows of the TypeRef table"));
  }
}

TEST(Image, FollowsPointerTablesOfUncompressedMetadata) {
  ImageBuilder builder;
  const Token first = addType(builder, "First", 1);
  const Token empty = addType(builder, "Empty", 3);
  const Token last = addType(builder, "Last", 3);
  for (const uint16_t row : {3, 1, 2}) {
    builder.add(Table::FieldPtr, {row});
    builder.add(Table::Field, {0, 0, 0});
  }
  const auto image = builder.build("#-");
  EXPECT_THAT(rowNumbers(image->fieldsOf(first)), testing::ElementsAre(3, 1));
  EXPECT_TRUE(image->fieldsOf(empty).empty());
  EXPECT_EQ(image->ownerOf({Table::Field, 3}), first);
  EXPECT_EQ(image->ownerOf({Table::Field, 2}), last);
}

TEST(Image, SearchesATableThatIsNotSorted) {
  ImageBuilder builder;
  const Token first = addType(builder, "First");
  const Token second = addType(builder, "Second");
  for (const uint16_t owner : {2, 1, 2}) builder.add(Table::InterfaceImpl, {owner, 0});
  const auto image = builder.build("#-");
  EXPECT_THAT(rowNumbers(image->interfaceImplsOf(first)), testing::ElementsAre(2));
  EXPECT_THAT(rowNumbers(image->interfaceImplsOf(second)), testing::ElementsAre(1, 3));
}

TEST(CustomAttribute, IsFoundByName) {
  const auto image = imageWithAttribute({0x20, 0, 0x01}, {});
  EXPECT_EQ(findAttribute(*image, {Table::Module, 1}, "Ns", "Mark"), kFirstAttribute);
  EXPECT_FALSE(hasAttribute(*image, {Table::Module, 1}, "Other", "Mark"));
  EXPECT_FALSE(hasAttribute(*image, {Table::TypeRef, 1}, "Ns", "Mark"));
}

TEST(CustomAttribute, ReadsFixedArguments) {
  // (int16, string, System.Type, object[])
  const auto image =
      imageWithAttribute({0x20, 4, 0x01, 0x06, 0x0E, 0x12, 2 << 2 | 1, 0x1D, 0x1C},
                         {1, 0, 0xFE, 0xFF, 0xFF, 1, 'T', 2, 0, 0, 0, 0x02, 1, 0x0C, 0, 0, 0xC0, 0x3F, 0, 0});
  const std::vector<AttributeValue> fixed = readAttributeArguments(*image, kFirstAttribute).fixed;
  ASSERT_EQ(fixed.size(), 4U);
  EXPECT_EQ(fixed[0].integer, -2);
  EXPECT_TRUE(fixed[1].isNull);
  EXPECT_EQ(fixed[2].text, "T");
  ASSERT_EQ(fixed[3].elements.size(), 2U);
  EXPECT_EQ(fixed[3].elements[0].type.element, ElementType::Boolean);
  EXPECT_EQ(fixed[3].elements[1].real, 1.5);
}

TEST(CustomAttribute, AsksForTheSizeOfANamedEnum) {
  const auto image = imageWithAttribute({0x20, 0, 0x01}, {1, 0, 1, 0, 0x54, 0x55, 1, 'E', 1, 'P', 200});
  const AttributeArguments arguments = readAttributeArguments(*image, kFirstAttribute, [](const EnumReference& type) {
    return type.name == "E" ? ElementType::U1 : ElementType::End;
  });
  ASSERT_NE(arguments.find("P"), nullptr);
  EXPECT_EQ(arguments.find("P")->integer, 200);
}

TEST(CustomAttribute, RefusesAnArrayLongerThanItsBlob) {
  const auto image = imageWithAttribute({0x20, 1, 0x01, 0x1D, 0x08}, {1, 0, 0xFF, 0xFF, 0xFF, 0x7F});
  EXPECT_THAT([&] { readAttributeArguments(*image, kFirstAttribute); }, failsWith(ErrorKind::BadImage, "longer than"));
}

}  // namespace
}  // namespace cilbridge::metadata
