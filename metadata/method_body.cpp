#include "metadata/method_body.h"

#include "metadata/arena.h"
#include "metadata/blob.h"
#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

// II.25.4.1 to II.25.4.4.
constexpr uint32_t kFormatBits = 2;
constexpr uint32_t kFormatMask = 0x3;
constexpr uint32_t kTinyFormat = 0x2;
constexpr uint32_t kFatFormat = 0x3;
constexpr uint32_t kTinyMaxStack = 8;
constexpr uint32_t kMoreSections = 0x08;
constexpr uint32_t kInitLocals = 0x10;
constexpr uint32_t kHeaderWordsShift = 12;
constexpr size_t kFatHeaderSize = 12;
constexpr size_t kWordSize = 4;

// II.25.4.5 and II.25.4.6.
constexpr uint8_t kSectionIsExceptionTable = 0x01;
constexpr uint8_t kSectionIsFat = 0x40;
constexpr uint8_t kSectionHasMore = 0x80;
constexpr size_t kSectionHeaderSize = 4;
constexpr size_t kSmallClauseSize = 12;
constexpr size_t kFatClauseSize = 24;
enum class ClauseFlags : uint32_t { Exception = 0, Filter = 1, Finally = 2, Fault = 4 };

void checkInsideCode(const ExceptionClause& clause, size_t codeSize) {
  const auto fits = [codeSize](size_t offset, size_t length) { return offset + length <= codeSize; };
  if (!fits(clause.tryOffset, clause.tryLength) || !fits(clause.handlerOffset, clause.handlerLength) ||
      !fits(clause.filterOffset, 1)) {
    fail(ErrorKind::InvalidProgram, "an exception clause lies outside the method's {} bytes of code", codeSize);
  }
}

template <class Offset, class Length>
ExceptionClause readClause(BlobReader& reader) {
  ExceptionClause clause;
  const uint32_t flags = reader.read<Offset>();
  clause.tryOffset = reader.read<Offset>();
  clause.tryLength = reader.read<Length>();
  clause.handlerOffset = reader.read<Offset>();
  clause.handlerLength = reader.read<Length>();
  const auto typeOrFilter = reader.read<uint32_t>();
  switch (static_cast<ClauseFlags>(flags)) {
    case ClauseFlags::Exception: clause.catchType = Token(typeOrFilter); break;
    case ClauseFlags::Filter:
      clause.kind = ExceptionClause::Kind::Filter;
      clause.filterOffset = typeOrFilter;
      break;
    case ClauseFlags::Finally: clause.kind = ExceptionClause::Kind::Finally; break;
    case ClauseFlags::Fault: clause.kind = ExceptionClause::Kind::Fault; break;
    default: reader.reject(fmt::format("0x{:X} is not a kind of exception clause", flags));
  }
  return clause;
}

void readClauses(BlobReader& reader, size_t sectionSize, bool isFat, MethodBody& body) {
  // Rounding down suits both a size that counts the header, as it should, and one from a compiler that left it out.
  for (size_t left = sectionSize / (isFat ? kFatClauseSize : kSmallClauseSize); left > 0; --left) {
    body.clauses.push_back(isFat ? readClause<uint32_t, uint32_t>(reader) : readClause<uint16_t, uint8_t>(reader));
    checkInsideCode(body.clauses.back(), body.code.size());
  }
}

MethodBody readFatBody(BlobReader& reader) {
  MethodBody body;
  const uint32_t flags = reader.read<uint16_t>();
  const size_t headerSize = (flags >> kHeaderWordsShift) * kWordSize;
  if (headerSize < kFatHeaderSize) reader.reject("a method's header is too short");
  body.initLocals = (flags & kInitLocals) != 0;
  body.maxStack = reader.read<uint16_t>();
  const size_t codeSize = reader.read<uint32_t>();
  body.localSignature = Token(reader.read<uint32_t>());
  if (!body.localSignature.isNil() && body.localSignature.table() != Table::StandAloneSig) {
    reader.reject("a method's local variable token is not a StandAloneSig");
  }
  reader.readBytes(headerSize - kFatHeaderSize);
  body.code = reader.readBytes(codeSize);
  if ((flags & kMoreSections) != 0) {
    reader.readBytes(alignUp(codeSize, kWordSize) - codeSize);
    readExceptionSections(reader.rest(), body, reader.origin());
  }
  return body;
}

}  // namespace

MethodBody readMethodBody(std::span<const uint8_t> bytes, std::string_view origin) {
  BlobReader reader(bytes, origin);
  const uint32_t format = reader.peekByte() & kFormatMask;
  if (format == kFatFormat) return readFatBody(reader);
  if (format != kTinyFormat) reader.reject("a method's header is neither tiny nor fat");
  return {.code = reader.readBytes(reader.readByte() >> kFormatBits), .maxStack = kTinyMaxStack};
}

void readExceptionSections(std::span<const uint8_t> bytes, MethodBody& body, std::string_view origin) {
  BlobReader reader(bytes, origin);
  for (bool more = true; more;) {
    const uint8_t flags = reader.peekByte();
    const bool isFat = (flags & kSectionIsFat) != 0;
    const uint32_t afterFlags = reader.read<uint32_t>() >> UINT8_WIDTH;
    const size_t size = isFat ? afterFlags : static_cast<uint8_t>(afterFlags);
    if ((flags & kSectionIsExceptionTable) != 0) {
      readClauses(reader, size, isFat, body);
    } else if (size > kSectionHeaderSize) {
      reader.readBytes(alignUp(size, kWordSize) - kSectionHeaderSize);
    }
    more = (flags & kSectionHasMore) != 0;
  }
}

}  // namespace cilbridge::metadata
