#include "pdb/source_lines.h"

#include <zlib.h>

#include <algorithm>
#include <bit>

#include "metadata/error.h"
#include "metadata/pe_file.h"

// The formats are those of PortablePdb-Metadata.md and PE-COFF.md in dotnet/runtime's docs/design/specs.
namespace cilbridge::pdb {
namespace {

using metadata::Blob;
using metadata::BlobReader;
using metadata::Table;
using metadata::Token;

constexpr uint32_t kCodeViewEntry = 2;
constexpr uint32_t kEmbeddedPdbEntry = 17;
constexpr uint32_t kPortablePdbSignature = 0x424A5342;  // "BSJB"
constexpr uint32_t kMaxPdbSize = 512U << 20U;
constexpr size_t kMaxDocumentName = 32768;
constexpr unsigned kDocumentTable = 0x30;
constexpr unsigned kMethodDebugInformationTable = 0x31;
constexpr uint8_t kWideGuidHeap = 0x02;
constexpr uint8_t kWideBlobHeap = 0x04;

struct DebugEntry {
  uint32_t characteristics;
  uint32_t timeStamp;
  uint32_t version;
  uint32_t type;
  uint32_t size;
  uint32_t rva;
  uint32_t fileOffset;
};

struct PdbTableHeader {
  uint32_t reserved;
  uint16_t version;
  uint8_t heapSizes;
  uint8_t reservedByte;
  uint64_t presentTables;
  uint64_t sortedTables;
};

// The data of a debug directory entry, after the four bytes of its signature.
std::optional<BlobReader> debugData(const metadata::Image& image, uint32_t type) {
  const metadata::PeFile pe(image.bytes(), image.path());
  if (pe.debugDirectory().size == 0) return std::nullopt;
  BlobReader entries(pe.bytesOf(pe.debugDirectory(), "the debug directory"), image.path());
  while (!entries.atEnd()) {
    const auto entry = entries.read<DebugEntry>();
    if (entry.type != type) continue;
    BlobReader data(pe.bytesOf({entry.rva, entry.size}, "debug information"), image.path());
    data.read<uint32_t>();
    return data;
  }
  return std::nullopt;
}

std::vector<uint8_t> inflatePdb(BlobReader data) {
  const auto size = data.read<uint32_t>();
  if (size > kMaxPdbSize) data.reject(fmt::format("the embedded PDB has {} bytes; the limit is {}", size, kMaxPdbSize));
  std::vector<uint8_t> bytes(size);
  z_stream stream{};
  stream.next_in = const_cast<uint8_t*>(data.rest().data());
  stream.avail_in = static_cast<uInt>(data.rest().size());
  stream.next_out = bytes.data();
  stream.avail_out = size;
  const bool isWhole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!isWhole) data.reject("the embedded PDB is damaged");
  return bytes;
}

size_t indexSize(bool isWide) { return isWide ? sizeof(uint32_t) : sizeof(uint16_t); }

uint32_t readIndex(BlobReader& reader, size_t size) {
  return size == sizeof(uint32_t) ? reader.read<uint32_t>() : reader.read<uint16_t>();
}

struct SequencePoint {
  uint32_t document = 0;
  uint32_t line = 0;  // 0 if there is no point
  uint32_t column = 0;
};

// The last visible point at or before `wanted`, else the first after it.
SequencePoint findSequencePoint(BlobReader points, uint32_t document, uint32_t wanted) {
  points.readCompressed();  // the locals' signature
  if (document == 0) document = points.readCompressed();
  SequencePoint point;
  uint32_t offset = 0;
  for (bool isFirst = true; !points.atEnd(); isFirst = false) {
    const uint32_t step = points.readCompressed();
    if (step == 0 && !isFirst) {
      document = points.readCompressed();
      continue;
    }
    offset += step;
    if (offset > wanted && point.line != 0) break;
    const uint32_t lineCount = points.readCompressed();
    const bool hasColumns = lineCount == 0 ? points.readCompressed() != 0 : points.readCompressedSigned() != 0;
    if (lineCount == 0 && !hasColumns) continue;  // hidden
    const bool isRelative = point.line != 0;
    point.document = document;
    point.line += isRelative ? static_cast<uint32_t>(points.readCompressedSigned()) : points.readCompressed();
    point.column += isRelative ? static_cast<uint32_t>(points.readCompressedSigned()) : points.readCompressed();
  }
  return point;
}

}  // namespace

std::unique_ptr<SourceLines> SourceLines::open(const metadata::Image& image,
                                               const std::function<std::optional<File>()>& readBeside) {
  if (const auto embedded = debugData(image, kEmbeddedPdbEntry)) {
    return std::make_unique<SourceLines>(image, std::make_unique<metadata::FileBytes>(inflatePdb(*embedded)),
                                         image.path());
  }
  auto codeView = debugData(image, kCodeViewEntry);
  std::optional<File> file = codeView ? readBeside() : std::nullopt;
  if (!file) return nullptr;
  auto& [path, pdb] = *file;
  if (BlobReader(pdb->bytes(), path).read<uint32_t>() != kPortablePdbSignature) return nullptr;

  const Blob buildId = codeView->readBytes(sizeof(metadata::Guid));
  if (std::search(pdb->bytes().begin(), pdb->bytes().end(), buildId.begin(), buildId.end()) == pdb->bytes().end()) {
    metadata::failBadImage(path, "it belongs to another build of the assembly");
  }
  return std::make_unique<SourceLines>(image, std::move(pdb), path);
}

SourceLines::SourceLines(const metadata::Image& image, std::unique_ptr<metadata::FileBytes> pdb, std::string origin)
    : image_(image), pdb_(std::move(pdb)), origin_(std::move(origin)), streams_(pdb_->bytes(), origin_) {
  BlobReader reader(streams_.tableStream(), origin_);
  const auto header = reader.read<PdbTableHeader>();
  if (std::countr_zero(header.presentTables) < static_cast<int>(kDocumentTable)) reader.reject("it is not a PDB");
  std::array<uint32_t, std::numeric_limits<uint64_t>::digits> rowCounts{};
  for (size_t table = 0; table < rowCounts.size(); ++table) {
    if ((header.presentTables >> table & 1U) != 0) rowCounts[table] = reader.read<uint32_t>();
  }
  blobIndexSize_ = indexSize((header.heapSizes & kWideBlobHeap) != 0);
  documentIndexSize_ = indexSize(rowCounts[kDocumentTable] > UINT16_MAX);
  documentRowSize_ = 2 * (blobIndexSize_ + indexSize((header.heapSizes & kWideGuidHeap) != 0));
  documents_ = reader.readBytes(rowCounts[kDocumentTable] * documentRowSize_);
  methods_ = reader.readBytes(rowCounts[kMethodDebugInformationTable] * (documentIndexSize_ + blobIndexSize_));
}

BlobReader SourceLines::rowOf(Blob table, size_t rowSize, uint32_t row) const {
  BlobReader reader(table, origin_);
  reader.readBytes(size_t{row - 1} * rowSize);
  return reader;
}

std::string SourceLines::documentName(uint32_t row) const {
  BlobReader cells = rowOf(documents_, documentRowSize_, row);
  BlobReader parts(streams_.blob(readIndex(cells, blobIndexSize_)), origin_);
  const auto separator = parts.read<char>();
  std::string name;
  for (bool isFirst = true; !parts.atEnd(); isFirst = false) {
    if (!isFirst && separator != '\0') name += separator;
    const Blob part = streams_.blob(parts.readCompressed());
    name.append(part.begin(), part.end());
    if (name.size() > kMaxDocumentName) parts.reject("a source file's name is too long");
  }
  return name;
}

std::optional<Location> SourceLines::locateInMethod(Token method, uint32_t offset) const {
  if (methods_.empty()) return std::nullopt;
  BlobReader cells = rowOf(methods_, documentIndexSize_ + blobIndexSize_, method.row());
  const uint32_t document = readIndex(cells, documentIndexSize_);
  const Blob points = streams_.blob(readIndex(cells, blobIndexSize_));
  if (points.empty()) return std::nullopt;
  const SequencePoint point = findSequencePoint(BlobReader(points, origin_), document, offset);
  if (point.line == 0) return std::nullopt;
  return Location{documentName(point.document), point.line, point.column};
}

Location SourceLines::locateType(Token type) const {
  const auto [entry, isNew] = typeLocations_.try_emplace(type.value);
  Location& first = entry->second;
  if (!isNew) return first;
  for (const Token method : image_.methodsOf(type)) {
    const auto start = locateInMethod(method, 0);
    if (start && (first.line == 0 || (start->file == first.file && start->line < first.line))) first = *start;
  }
  return first;
}

Location SourceLines::locate(Token token, uint32_t offset) const {
  switch (token.table()) {
    case Table::TypeDef: return locateType(token);
    case Table::MethodDef:
      if (const auto location = locateInMethod(token, offset)) return *location;
      break;
    case Table::Property:
    case Table::Event:
      for (const Token semantics : image_.semanticsOf(token)) {
        if (const auto location = locateInMethod(image_.methodSemantics(semantics).method, 0)) return *location;
      }
      break;
    case Table::Field: break;
    default: return {};
  }
  return locateType(image_.ownerOf(token));
}

}  // namespace cilbridge::pdb
