#include "metadata/il_reader.h"
#include "metadata/marshal_descriptor.h"
#include "metadata/method_body.h"
#include "metadata/signature.h"
#include "test_support.h"

namespace cilbridge::metadata {
namespace {

using testing::ElementsAre;

// The examples of ECMA-335 II.23.2.
TEST(Blob, ReadsCompressedIntegers) {
  const Bytes bytes = {0x03, 0x7F, 0x80, 0x80, 0xAE, 0x57, 0xBF, 0xFF, 0xC0, 0x00, 0x40, 0x00, 0xDF, 0xFF, 0xFF, 0xFF};
  BlobReader reader(bytes);
  for (const uint32_t expected : {0x03, 0x7F, 0x80, 0x2E57, 0x3FFF, 0x4000, 0x1FFFFFFF})
    EXPECT_EQ(reader.readCompressed(), expected);
  EXPECT_THAT([&] { reader.readCompressed(); }, failsWith(ErrorKind::BadImage, "truncated"));
}

TEST(Blob, ReadsSignedCompressedIntegers) {
  const Bytes bytes = {0x06, 0x7B, 0x80, 0x80, 0x01, 0xC0, 0x00, 0x40, 0x00, 0x80,
                       0x01, 0xDF, 0xFF, 0xFF, 0xFE, 0xC0, 0x00, 0x00, 0x01};
  BlobReader reader(bytes);
  for (const int32_t expected : {3, -3, 64, -64, 8192, -8192, 268435455, -268435456})
    EXPECT_EQ(reader.readCompressedSigned(), expected);
}

TEST(Signature, ReadsAGenericInstanceMethod) {
  // instance !!0 <1>(modreq(TypeRef 18) class TypeDef 1<int32>, int32[-1..., ])
  const Bytes bytes = {0x30, 1, 2, 0x1E, 0, 0x1F, 0x49, 0x15, 0x12, 0x04, 1, 0x08, 0x14, 0x08, 2, 0, 1, 0x7F};
  SignatureReader reader(bytes);
  const MethodSignatureHeader header = reader.readMethodHeader();
  EXPECT_TRUE(header.hasThis);
  EXPECT_EQ(header.genericParameterCount, 1U);
  EXPECT_EQ(header.parameterCount, 2U);
  EXPECT_THAT(reader.skipType(), ElementsAre(0x1E, 0));
  EXPECT_EQ(reader.readCustomModifier().value_or(CustomModifier()).type, Token(Table::TypeRef, 18));
  EXPECT_EQ(reader.readElementType(), ElementType::GenericInst);
  EXPECT_EQ(reader.readGenericInstHeader().genericType, Token(Table::TypeDef, 1));
  EXPECT_EQ(reader.readElementType(), ElementType::I4);
  EXPECT_TRUE(reader.skipIf(ElementType::Array));
  reader.skipType();
  EXPECT_THAT(reader.readArrayShape().lowerBounds, ElementsAre(-1));
  EXPECT_TRUE(reader.atEnd());
}

TEST(Signature, NestsUpToTheLimit) {
  const auto skipPointers = [](size_t count) {
    Bytes bytes(count + 1, static_cast<uint8_t>(ElementType::Ptr));
    bytes.back() = static_cast<uint8_t>(ElementType::Void);
    return SignatureReader(bytes, "A.dll").skipType().size();
  };
  EXPECT_EQ(skipPointers(kMaxSignatureDepth), kMaxSignatureDepth + 1);
  EXPECT_THAT([&] { skipPointers(kMaxSignatureDepth + 1); },
              failsWith(ErrorKind::BadImage, "A.dll: a signature nests"));
}

TEST(Signature, RefusesACountThatTheBlobCannotHold) {
  const Bytes bytes = {0x07, 0xDF, 0xFF, 0xFF, 0xFF, 0x08};
  EXPECT_THAT([&] { SignatureReader(bytes).readLocalsHeader(); }, failsWith(ErrorKind::BadImage, "announces"));
}

TEST(Il, ShortFormsBecomeGeneral) {
  struct Case {
    Bytes code;
    Opcode opcode;
    int64_t integer;
  };
  const std::vector<Case> cases = {
      {{0x05}, Opcode::Ldarg, 3},          {{0x07}, Opcode::Ldloc, 1},
      {{0x0A}, Opcode::Stloc, 0},          {{0x0F, 200}, Opcode::Ldarga, 200},
      {{0x13, 9}, Opcode::Stloc, 9},       {{0xFE, 0x0B, 0xFF, 0xFF}, Opcode::Starg, 65535},
      {{0x15}, Opcode::LdcI4, -1},         {{0x1E}, Opcode::LdcI4, 8},
      {{0x1F, 0x80}, Opcode::LdcI4, -128}, {{0x2B, 0xFE}, Opcode::Br, 0},
      {{0x37, 0, 0x2A}, Opcode::BltUn, 2}, {{0xDE, 0, 0x2A}, Opcode::Leave, 2},
  };
  for (const Case& each : cases) {
    const Instruction instruction = canonical(decodeInstruction(each.code, 0));
    EXPECT_EQ(opcodeName(instruction.opcode), opcodeName(each.opcode));
    EXPECT_EQ(instruction.integer, each.integer);
  }
}

template <class Read>
std::string outcomeOf(Read read) {
  try {
    const Instruction found = read();
    return fmt::format("{}-{} {} {} {} {:x} {}", found.offset, found.next, opcodeName(found.opcode), found.integer,
                       found.real, found.token.value, found.switchCount);
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Il, ReadingInOneStepAgreesWithDecoding) {
  constexpr uint32_t kOffset = 2;
  const std::vector<Bytes> operands = {
      {0, 0, 0, 0, 0}, {0xFC, 0xFF, 0xFF, 0xFF, 0}, {0xF9, 0xFF, 0xFF, 0xFF, 0}, {1, 2, 3, 0x84, 5}};
  for (int opcode = 0; opcode <= UINT8_MAX; opcode++) {
    for (const Bytes& operand : operands) {
      Bytes code = {0, 0, static_cast<uint8_t>(opcode)};
      for (const uint8_t byte : operand) code.push_back(byte);
      for (; code.size() >= kOffset; code.pop_back()) {
        const auto inOneStep = [&] {
          Instruction instruction{.integer = 1, .real = 1, .token = Token(1), .switchCount = 1};
          readCanonical(code, kOffset, instruction);
          return instruction;
        };
        ASSERT_EQ(outcomeOf(inOneStep), outcomeOf([&] { return canonical(decodeInstruction(code, kOffset)); }));
      }
    }
  }
}

TEST(Il, SwitchTargetsAreAbsolute) {
  const Bytes code = {0x00, 0x45, 2, 0, 0, 0, 0, 0, 0, 0, 0xF2, 0xFF, 0xFF, 0xFF, 0x2A};
  const Instruction instruction = decodeInstruction(code, 1);
  EXPECT_EQ(instruction.next, 14U);
  EXPECT_EQ(instruction.switchTarget(0), 14U);
  EXPECT_EQ(instruction.switchTarget(1), 0U);
}

TEST(Il, RefusesInvalidInstructions) {
  const std::vector<std::pair<Bytes, std::string>> cases = {
      {{0x24}, "0x24 is not an opcode"},
      {{0xFE, 0x08}, "0xFE08 is not an opcode"},
      {{}, "past the end"},
      {{0xFE}, "past the end"},
      {{0x20, 1, 2, 3}, "past the end"},
      {{0x45, 0xFF, 0xFF, 0xFF, 0xFF}, "past the end"},
      {{0x2B, 0}, "br.s jumps to offset 2"},
      {{0x2B, 0xFD}, "jumps to offset -1"},
      {{0x45, 1, 0, 0, 0, 9, 0, 0, 0}, "switch jumps"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { decodeInstruction(each.first, 0); }, failsWith(ErrorKind::InvalidProgram, each.second));
  }
}

TEST(MethodBody, ReadsATinyHeader) {
  const Bytes bytes = {2 << 2 | 2, 0x00, 0x2A, 0xFF};
  const MethodBody body = readMethodBody(bytes);
  EXPECT_THAT(body.code, ElementsAre(0x00, 0x2A));
  EXPECT_EQ(body.maxStack, 8U);
}

TEST(MethodBody, ReadsClausesAndChecksTheirBounds) {
  Bytes bytes = {0x1B, 0x30, 5, 0, 3, 0, 0, 0, 1, 0, 0, 0x11,  // header
                 0,    0,    0, 0,                             // code and padding
                 0x01, 16,   0, 0, 1, 0, 0, 0, 1, 2, 0, 1,    1, 0, 0, 0};
  const MethodBody body = readMethodBody(bytes);
  EXPECT_TRUE(body.initLocals);
  EXPECT_EQ(body.localSignature, Token(Table::StandAloneSig, 1));
  ASSERT_EQ(body.clauses.size(), 1U);
  EXPECT_EQ(body.clauses[0].kind, ExceptionClause::Kind::Filter);
  EXPECT_EQ(body.clauses[0].filterOffset, 1U);
  EXPECT_EQ(body.clauses[0].handlerOffset, 2U);

  constexpr size_t kHandlerLengthPosition = 27;
  bytes[kHandlerLengthPosition] = 2;
  EXPECT_THAT([&] { readMethodBody(bytes); }, failsWith(ErrorKind::InvalidProgram, "outside"));
}

TEST(MarshalDescriptor, TellsParameterZeroFromAPlaceholder) {
  EXPECT_EQ(readMarshalDescriptor(Bytes{0x2A, 0x50, 0}).sizeParamIndex, 0U);
  const MarshalDescriptor constantOnly = readMarshalDescriptor(Bytes{0x2A, 0x07, 0, 5, 0});
  EXPECT_EQ(constantOnly.elementType, NativeType::I4);
  EXPECT_EQ(constantOnly.sizeParamIndex, std::nullopt);
  EXPECT_EQ(constantOnly.sizeConst, 5U);
}

TEST(MarshalDescriptor, ReadsInlineArraysAndCustomMarshalers) {
  EXPECT_EQ(readMarshalDescriptor(Bytes{0x1E, 0x81, 0x00, 0x04}).sizeConst, 256U);
  const Bytes custom = {0x2C, 0, 0, 1, 'M', 1, 'c'};
  EXPECT_EQ(readMarshalDescriptor(custom).marshalerType, "M");
  EXPECT_EQ(readMarshalDescriptor(custom).marshalerCookie, "c");
}

}  // namespace
}  // namespace cilbridge::metadata
