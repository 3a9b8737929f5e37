// The metadata reader and the resolver together, on the class library that is installed.
#include <map>
#include <random>

#include "../metadata/test_support.h"
#include "metadata/attributes.h"
#include "metadata/custom_attribute.h"
#include "metadata/il.h"
#include "metadata/marshal_descriptor.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/resolver.h"

namespace cilbridge::metadata {
namespace {

std::unique_ptr<Image> openInstalled(std::string_view name) {
  resolver::Resolution resolution = resolver::Resolver({}).resolve(AssemblyName::parse(name));
  if (!resolution.found()) throw resolution.error();
  return std::move(resolution.image);
}

Token findType(const Image& image, TypeName name) {
  for (const Token type : image.rows(Table::TypeDef)) {
    if (image.typeName(type) == name) return type;
  }
  return {};
}

// Reads all that an image holds, and counts where two ways to the same fact disagree.
class ImageWalker {
 public:
  explicit ImageWalker(const Image& image) : image_(image) {}

  size_t countInconsistencies() {
    AssemblyName::ofAssembly(image_);
    image_.mvid();
    image_.entryPoint();
    image_.isReadyToRun();
    for (const Token type : image_.rows(Table::TypeDef)) walkType(type);
    walkReferences();
    walkAttachedRows();
    for (const auto& [table, count] : reached_) expect(count == image_.rowCount(table));
    return inconsistencies_;
  }

 private:
  void expect(bool holds) { inconsistencies_ += holds ? 0 : 1; }

  // Every row of an owned table must be reached from exactly one owner.
  TokenRange reach(Table table, TokenRange rows) {
    reached_[table] += rows.size();
    return rows;
  }

  void walkSignature(Blob signature) {
    SignatureReader reader = image_.signatureReader(signature);
    uint32_t typeCount = 1;
    switch (reader.peekConvention()) {
      case CallingConvention::Field: reader.readFieldHeader(); break;
      case CallingConvention::LocalSig: typeCount = reader.readLocalsHeader(); break;
      case CallingConvention::GenericInst: typeCount = reader.readMethodSpecHeader(); break;
      case CallingConvention::Property: typeCount += reader.readPropertyHeader().parameterCount; break;
      default: typeCount += reader.readMethodHeader().parameterCount;
    }
    for (; typeCount > 0; --typeCount) reader.skipType();
    expect(reader.atEnd());
  }

  void walkType(Token type) {
    image_.typeDef(type);
    image_.classLayoutOf(type);
    walkGenericParams(type);
    for (const Token row : reach(Table::InterfaceImpl, image_.interfaceImplsOf(type)))
      expect(image_.interfaceImpl(row).type == type);
    for (const Token row : reach(Table::MethodImpl, image_.methodImplsOf(type)))
      expect(image_.methodImpl(row).type == type);
    for (const Token field : reach(Table::Field, image_.fieldsOf(type))) walkField(type, field);
    for (const Token method : reach(Table::MethodDef, image_.methodsOf(type))) walkMethod(type, method);
    for (const Token property : reach(Table::Property, image_.propertiesOf(type))) {
      walkSignature(image_.property(property).signature);
      walkAccessors(type, property);
    }
    for (const Token event : reach(Table::Event, image_.eventsOf(type))) {
      image_.event(event);
      walkAccessors(type, event);
    }
  }

  void walkAccessors(Token type, Token member) {
    expect(image_.ownerOf(member) == type);
    for (const Token row : reach(Table::MethodSemantics, image_.semanticsOf(member))) {
      expect(image_.ownerOf(image_.methodSemantics(row).method) == type);
    }
  }

  void walkGenericParams(Token owner) {
    uint32_t number = 0;
    for (const Token parameter : reach(Table::GenericParam, image_.genericParamsOf(owner))) {
      expect(image_.genericParam(parameter).number == number++);
      for (const Token row : reach(Table::GenericParamConstraint, image_.constraintsOf(parameter))) {
        expect(image_.genericParamConstraint(row).owner == parameter);
      }
    }
  }

  void walkField(Token type, Token field) {
    const FieldRow row = image_.field(field);
    walkSignature(row.signature);
    expect(image_.ownerOf(field) == type);
    expect(image_.constantOf(field).has_value() == ((row.flags & FieldAttributes::kHasDefault) != 0));
    expect(image_.marshalDescriptorOf(field).has_value() == ((row.flags & FieldAttributes::kHasFieldMarshal) != 0));
    image_.fieldOffsetOf(field);
    if (const auto rva = image_.fieldRvaOf(field)) image_.dataAt(*rva, 1);
  }

  void walkMethod(Token type, Token method) {
    const MethodDefRow row = image_.methodDef(method);
    walkSignature(row.signature);
    walkGenericParams(method);
    expect(image_.ownerOf(method) == type);
    expect(image_.implMapOf(method).has_value() == ((row.flags & MethodAttributes::kPInvokeImpl) != 0));
    for (const Token parameter : reach(Table::Param, image_.paramsOf(method))) {
      image_.param(parameter);
      expect(image_.ownerOf(parameter) == method);
    }
    if (row.rva != 0) walkBody(image_.methodBody(method));
  }

  void walkBody(const MethodBody& body) {
    for (uint32_t offset = 0; offset < body.code.size();) {
      const Instruction instruction = canonical(decodeInstruction(body.code, offset));
      if (instruction.opcode == Opcode::Ldstr) {
        image_.userString(instruction.token);
      } else if (operandKind(instruction.opcode) >= OperandKind::Method) {
        expect(image_.contains(instruction.token));
      }
      offset = instruction.next;
    }
  }

  void walkReferences() {
    for (const Token row : image_.rows(Table::AssemblyRef)) AssemblyName::ofReference(image_, row);
    for (const Token row : image_.rows(Table::TypeRef)) image_.typeRef(row);
    for (const Token row : image_.rows(Table::ExportedType)) image_.exportedType(row);
    for (const Token row : image_.rows(Table::ModuleRef)) image_.moduleRef(row);
    for (const Token row : image_.rows(Table::MemberRef)) walkSignature(image_.memberRef(row).signature);
    for (const Token row : image_.rows(Table::MethodSpec)) walkSignature(image_.methodSpec(row).instantiation);
    for (const Token row : image_.rows(Table::StandAloneSig)) walkSignature(image_.standAloneSig(row).signature);
    for (const Token row : image_.rows(Table::TypeSpec))
      image_.signatureReader(image_.typeSpec(row).signature).skipType();
  }

  // Stands in for the type system, for the enums that the class library's attributes use.
  ElementType underlyingType(const EnumReference& type) const {
    const std::string_view name = type.token.isNil() ? type.name : image_.typeName(type.token).name;
    for (const char* narrow :
         {"FloatComparisonMode", "FloatRoundingMode", "SveMaskPattern", "SvePrefetchType", "EventChannel"}) {
      if (name.find(narrow) != std::string_view::npos) return ElementType::U1;
    }
    return name.find("EventKeywords") != std::string_view::npos ? ElementType::I8 : ElementType::I4;
  }

  void walkAttachedRows() {
    for (const Token row : image_.rows(Table::ManifestResource)) image_.resourceData(row);
    for (const Token row : image_.rows(Table::DeclSecurity)) image_.declSecurity(row);
    for (const Token row : image_.rows(Table::FieldMarshal))
      readMarshalDescriptor(image_.fieldMarshal(row).nativeType, image_.path());
    for (const Token row : image_.rows(Table::NestedClass)) {
      expect(image_.enclosingTypeOf(image_.nestedClass(row).nested) == image_.nestedClass(row).enclosing);
    }
    for (const Token row : image_.rows(Table::CustomAttribute)) {
      expect(!image_.customAttributesOf(image_.customAttribute(row).parent).empty());
      expect(!attributeTypeName(image_, row).name.empty());
      readAttributeArguments(image_, row, [this](const EnumReference& type) { return underlyingType(type); });
    }
  }

  const Image& image_;
  std::map<Table, uint32_t> reached_;
  size_t inconsistencies_ = 0;
};

TEST(InstalledFramework, EveryAssemblyReadsConsistently) {
  const resolver::Resolver resolver({});
  size_t assemblies = 0;
  for (const std::string& file : resolver::listDirectory(resolver.coreFramework().directory)) {
    if (!file.ends_with(".dll")) continue;
    const resolver::Resolution resolution = resolver.resolve({std::string(resolver::stemOf(file))});
    ASSERT_TRUE(resolution.found()) << resolution.error().what();
    EXPECT_TRUE(resolution.isFramework);
    EXPECT_EQ(ImageWalker(*resolution.image).countInconsistencies(), 0U) << file;
    ++assemblies;
  }
  EXPECT_GT(assemblies, 100U);
}

TEST(InstalledFramework, CoreLibHoldsWhatIsKnownOfIt) {
  const auto image = openInstalled(resolver::kCoreLibName);
  EXPECT_EQ(AssemblyName::ofAssembly(*image).displayName(),
            "System.Private.CoreLib, Version=10.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e");
  EXPECT_EQ(image->metadataVersion(), "v4.0.30319");
  EXPECT_TRUE(image->isPe32Plus());
  EXPECT_TRUE(image->isReadyToRun());
  EXPECT_TRUE(image->entryPoint().isNil());
  EXPECT_EQ(image->typeDef(findType(*image, {"System", "String"})).extends, findType(*image, {"System", "Object"}));

  const Token usage =
      findAttribute(*image, findType(*image, {"System", "FlagsAttribute"}), "System", "AttributeUsageAttribute");
  constexpr int64_t kEnumTarget = 0x10;
  EXPECT_EQ(readAttributeArguments(*image, usage).fixed.at(0).integer, kEnumTarget);

  constexpr uint32_t kResourceMagic = 0xBEEFCACE;
  const Blob strings = image->resourceData(image->findResource("System.Private.CoreLib.Strings.resources"));
  EXPECT_EQ(BlobReader(strings).read<uint32_t>(), kResourceMagic);
}

TEST(InstalledFramework, ADamagedAssemblyGetsAnErrorAndNeverACrash) {
  constexpr int kRounds = 3000;
  const auto original = openInstalled("System.Net.WebProxy");
  const Blob metadata = original->metadataBytes();
  const auto metadataStart = static_cast<size_t>(metadata.data() - original->bytes().data());
  // The headers, the start of the metadata, all of it, and the whole file.
  const std::vector<std::pair<size_t, size_t>> regions = {
      {0, 0x300}, {metadataStart, 0x100}, {metadataStart, metadata.size()}, {0, original->bytes().size()}};

  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < kRounds; ++round) {
    Bytes bytes(original->bytes().begin(), original->bytes().end());
    const auto [start, size] = regions[round % regions.size()];
    for (size_t left = 1 + random() % 4; left > 0; --left)
      bytes[start + random() % size] = static_cast<uint8_t>(random());
    if (round % 10 == 0) bytes.resize(random() % bytes.size());
    try {
      ImageWalker(*Image::fromBytes(std::move(bytes), "Damaged.dll")).countInconsistencies();
    } catch (const Error& error) {
      ++refused;
      ASSERT_TRUE(error.kind() == ErrorKind::InvalidProgram || error.subject() == "Damaged.dll") << error.what();
    }
  }
  EXPECT_GT(refused, kRounds / 10);
  EXPECT_LT(refused, kRounds);
}

}  // namespace
}  // namespace cilbridge::metadata
