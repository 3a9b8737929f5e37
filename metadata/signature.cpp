#include "metadata/signature.h"

#include <array>

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

constexpr uint8_t kConventionMask = 0x0F;
constexpr uint8_t kGenericFlag = 0x10;
constexpr uint8_t kHasThisFlag = 0x20;
constexpr uint8_t kExplicitThisFlag = 0x40;
// GenericParam.Number has sixteen bits.
constexpr uint32_t kMaxGenericParameters = 0x10000;

bool isElementType(ElementType element) {
  return (element >= ElementType::Void && element <= ElementType::TypedByRef) || element == ElementType::I ||
         element == ElementType::U || (element >= ElementType::FnPtr && element <= ElementType::CModOpt) ||
         element == ElementType::Sentinel || element == ElementType::Pinned;
}

void expectConvention(const SignatureReader& reader, bool matches, std::string_view expected) {
  if (!matches) reader.reject(fmt::format("0x{:02X} does not start a {} signature", reader.peekByte(), expected));
}

MethodSignatureHeader readCallableHeader(SignatureReader& reader) {
  MethodSignatureHeader header;
  header.convention = reader.peekConvention();
  const uint8_t flags = reader.readByte();
  header.hasThis = (flags & kHasThisFlag) != 0;
  header.explicitThis = (flags & kExplicitThisFlag) != 0;
  if ((flags & kGenericFlag) != 0) header.genericParameterCount = reader.readCompressed();
  if (header.genericParameterCount > kMaxGenericParameters) reader.reject("a method has too many generic parameters");
  header.parameterCount = reader.readCount();
  return header;
}

// Skips what follows the element type.
void skipOperands(SignatureReader& reader, ElementType element, uint32_t depth) {
  switch (element) {
    case ElementType::Class:
    case ElementType::ValueType: reader.readTypeToken(); break;
    case ElementType::Var:
    case ElementType::MVar: reader.readCompressed(); break;
    case ElementType::CModReqd:
    case ElementType::CModOpt:
      reader.readTypeToken();
      reader.skipType(depth);
      break;
    case ElementType::Ptr:
    case ElementType::ByRef:
    case ElementType::SzArray:
    case ElementType::Pinned:
    case ElementType::Sentinel: reader.skipType(depth); break;
    case ElementType::Array:
      reader.skipType(depth);
      reader.readArrayShape();
      break;
    case ElementType::GenericInst:
      for (uint32_t left = reader.readGenericInstHeader().argumentCount; left > 0; --left) reader.skipType(depth);
      break;
    case ElementType::FnPtr: reader.skipMethodSignature(depth); break;
    default: break;
  }
}

}  // namespace

CallingConvention SignatureReader::peekConvention() const {
  return static_cast<CallingConvention>(peekByte() & kConventionMask);
}

MethodSignatureHeader SignatureReader::readMethodHeader() {
  const CallingConvention convention = peekConvention();
  expectConvention(*this, convention <= CallingConvention::VarArg || convention == CallingConvention::Unmanaged,
                   "method");
  return readCallableHeader(*this);
}

MethodSignatureHeader SignatureReader::readPropertyHeader() {
  expectConvention(*this, peekConvention() == CallingConvention::Property, "property");
  return readCallableHeader(*this);
}

void SignatureReader::readFieldHeader() {
  expectConvention(*this, peekConvention() == CallingConvention::Field, "field");
  readByte();
}

uint32_t SignatureReader::readLocalsHeader() {
  expectConvention(*this, peekConvention() == CallingConvention::LocalSig, "local variable");
  readByte();
  return readCount();
}

uint32_t SignatureReader::readMethodSpecHeader() {
  expectConvention(*this, peekConvention() == CallingConvention::GenericInst, "method instantiation");
  readByte();
  return readCount();
}

ElementType SignatureReader::peekElementType() const {
  const auto element = static_cast<ElementType>(peekByte());
  if (!isElementType(element)) reject(fmt::format("0x{:02X} in a signature is not an element type", peekByte()));
  return element;
}

ElementType SignatureReader::readElementType() {
  const ElementType element = peekElementType();
  readByte();
  return element;
}

bool SignatureReader::skipIf(ElementType element) {
  if (atEnd() || peekByte() != static_cast<uint8_t>(element)) return false;
  readByte();
  return true;
}

Token SignatureReader::readTypeToken() {
  static constexpr std::array kTables = {Table::TypeDef, Table::TypeRef, Table::TypeSpec};
  constexpr uint32_t kTagBits = 2;
  const uint32_t encoded = readCompressed();
  const uint32_t tag = encoded & ((1U << kTagBits) - 1);
  const uint32_t row = encoded >> kTagBits;
  if (tag >= kTables.size() || row == 0 || row > Token::kMaxRow) {
    reject(fmt::format("0x{:X} in a signature is not a type token", encoded));
  }
  return {kTables[tag], row};
}

GenericInstHeader SignatureReader::readGenericInstHeader() {
  const ElementType kind = readElementType();
  if (kind != ElementType::Class && kind != ElementType::ValueType) {
    reject("a generic instantiation is of neither a class nor a value type");
  }
  const GenericInstHeader header{kind == ElementType::ValueType, readTypeToken(), readCount()};
  if (header.argumentCount == 0) reject("a generic instantiation has no arguments");
  return header;
}

ArrayShape SignatureReader::readArrayShape() {
  ArrayShape shape;
  shape.rank = readCompressed();
  if (shape.rank == 0 || shape.rank > kMaxArrayRank) {
    reject(fmt::format("an array's rank is {}, not 1 to {}", shape.rank, kMaxArrayRank));
  }
  const auto readDimensionCount = [&] {
    const uint32_t count = readCompressed();
    if (count > shape.rank) reject("an array has more bounds than dimensions");
    return count;
  };
  shape.sizes.resize(readDimensionCount());
  for (uint32_t& size : shape.sizes) size = readCompressed();
  shape.lowerBounds.resize(readDimensionCount());
  for (int32_t& bound : shape.lowerBounds) bound = readCompressedSigned();
  return shape;
}

std::optional<CustomModifier> SignatureReader::readCustomModifier() {
  if (skipIf(ElementType::CModReqd)) return CustomModifier{true, readTypeToken()};
  if (skipIf(ElementType::CModOpt)) return CustomModifier{false, readTypeToken()};
  return std::nullopt;
}

void SignatureReader::skipCustomModifiers() {
  while (readCustomModifier()) {
  }
}

Blob SignatureReader::skipType(uint32_t depth) {
  checkDepth(depth);
  const Blob start = rest();
  skipOperands(*this, readElementType(), depth + 1);
  return start.first(start.size() - rest().size());
}

void SignatureReader::skipMethodSignature(uint32_t depth) {
  const uint32_t parameterCount = readMethodHeader().parameterCount;
  skipType(depth);
  for (uint32_t i = 0; i < parameterCount; ++i) skipType(depth);
}

void SignatureReader::checkDepth(uint32_t depth) const {
  if (depth > kMaxSignatureDepth) reject(fmt::format("a signature nests more than {} levels deep", kMaxSignatureDepth));
}

}  // namespace cilbridge::metadata
