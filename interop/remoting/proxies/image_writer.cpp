#include "interop/remoting/proxies/image_writer.h"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <random>

#include "metadata/attributes.h"
#include "metadata/compressed.h"
#include "metadata/error.h"

namespace cilbridge::remoting {
namespace {

using metadata::Table;

// The widest coded index that we write has three bits of tag.
constexpr uint32_t kMaxRows = UINT16_MAX >> 3;

template <class T>
void append(Bytes& out, const T& value) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
  out.insert(out.end(), bytes, bytes + sizeof value);
}

size_t alignUp(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

// With its terminator, and padded to four bytes.
Bytes paddedName(std::string_view name) {
  Bytes bytes(name.begin(), name.end());
  bytes.resize(alignUp(bytes.size() + 1, sizeof(uint32_t)));
  return bytes;
}

Bytes randomGuid() {
  std::random_device random;
  Bytes guid;
  append(guid, std::array<uint32_t, 4>{random(), random(), random(), random()});
  return guid;
}

// The structures of ECMA-335 II.24.2 and II.25.2, with the values that it prescribes.
// NOLINTBEGIN(readability-magic-numbers)
constexpr uint32_t kFileAlignment = 0x200;
constexpr uint32_t kSectionAlignment = 0x2000;

struct Directory {
  uint32_t rva = 0;
  uint32_t size = 0;
};

struct CliHeader {
  uint32_t size = sizeof(CliHeader);
  uint16_t majorRuntimeVersion = 2;
  uint16_t minorRuntimeVersion = 5;
  Directory metadata;
  uint32_t flags = metadata::CliFlags::kIlOnly;
  uint32_t entryPointToken = 0;
  std::array<Directory, 6> unused{};
};

struct OptionalHeader {
  uint16_t magic = 0x10B;
  std::array<uint8_t, 26> unused{};
  uint32_t imageBase = 0x10000000;
  uint32_t sectionAlignment = kSectionAlignment;
  uint32_t fileAlignment = kFileAlignment;
  std::array<uint16_t, 8> versions{4, 0, 0, 0, 4, 0, 0, 0};
  uint32_t imageSize = 0;
  uint32_t headerSize = kFileAlignment;
  uint32_t checksum = 0;
  uint16_t subsystem = 3;
  uint16_t dllFlags = 0;
  std::array<uint32_t, 5> stackHeapAndLoader{0x100000, 0x1000, 0x100000, 0x1000, 0};
  uint32_t directoryCount = 16;
  std::array<Directory, 14> otherDirectories{};
  Directory cliHeader{kSectionAlignment, sizeof(CliHeader)};
  Directory reserved;
};

struct SectionHeader {
  std::array<char, 8> name{".text"};
  uint32_t virtualSize = 0;
  uint32_t rva = kSectionAlignment;
  uint32_t rawSize = 0;
  uint32_t rawOffset = kFileAlignment;
  std::array<uint32_t, 3> unused{};
  uint32_t characteristics = 0x60000020;  // readable code
};

struct PeHeaders {
  std::array<char, 60> dosHeader{"MZ"};
  uint32_t signatureOffset = 64;
  std::array<char, 4> signature{"PE"};
  uint16_t machine = 0x14C;
  uint16_t sectionCount = 1;
  std::array<uint32_t, 3> unused{};
  uint16_t optionalHeaderSize = sizeof(OptionalHeader);
  uint16_t characteristics = 0x2002;  // a DLL
  OptionalHeader optional;
  SectionHeader section;
};

struct MetadataRootHeader {
  std::array<char, 4> signature{'B', 'S', 'J', 'B'};
  uint16_t majorVersion = 1;
  uint16_t minorVersion = 1;
  uint32_t reserved = 0;
  uint32_t versionLength = 12;
  std::array<char, 12> version{"v4.0.30319"};
  uint16_t flags = 0;
  uint16_t streamCount = 0;
};

struct TableStreamHeader {
  uint32_t reserved = 0;
  uint8_t majorVersion = 2;
  uint8_t minorVersion = 0;
  uint8_t heapSizes = 7;  // all wide
  uint8_t reservedOne = 1;
  uint64_t valid = 0;
  uint64_t sorted = 0x000016003301FA00;
};

static_assert(sizeof(CliHeader) == 72 && sizeof(OptionalHeader) == 224 && sizeof(SectionHeader) == 40);
// NOLINTEND(readability-magic-numbers)

}  // namespace

ImageWriter::ImageWriter(std::string_view assemblyName) {
  const Column name = string(assemblyName);
  addRow(Table::Module, {u16(0), name, u32(1), u32(0), u32(0)});
  addRow(Table::Assembly, {u32(0), u16(1), u16(0), u16(0), u16(0), u32(0), blob({}), name, string({})});
}

ImageWriter::Column ImageWriter::coded(metadata::Token token, std::initializer_list<Table> tables) {
  const auto tag = static_cast<uint32_t>(std::find(tables.begin(), tables.end(), token.table()) - tables.begin());
  return u16(token.row() << std::bit_width(tables.size() - 1) | tag);
}

ImageWriter::Column ImageWriter::string(std::string_view text) {
  if (text.empty()) return u32(0);
  const Column index = u32(strings_.size());
  strings_.insert(strings_.end(), text.begin(), text.end());
  strings_.push_back(0);
  return index;
}

ImageWriter::Column ImageWriter::blob(std::span<const uint8_t> bytes) {
  if (bytes.empty()) return u32(0);
  const Column index = u32(blobs_.size());
  metadata::appendCompressed(blobs_, bytes.size());
  blobs_.insert(blobs_.end(), bytes.begin(), bytes.end());
  return index;
}

metadata::Token ImageWriter::addRow(Table table, std::initializer_list<Column> columns) {
  const auto index = static_cast<size_t>(table);
  if (rowCounts_[index] == kMaxRows) {
    fail(ErrorKind::NotSupported, "a proxy cannot have more than {} {} rows", kMaxRows, metadata::tableName(table));
  }
  for (const Column column : columns) {
    for (unsigned i = 0; i < column.bytes; ++i)
      tables_[index].push_back(static_cast<uint8_t>(column.value >> i * CHAR_BIT));
  }
  return {table, ++rowCounts_[index]};
}

Bytes ImageWriter::tableStream() const {
  TableStreamHeader header;
  for (size_t i = 0; i < rowCounts_.size(); ++i) {
    if (rowCounts_[i] != 0) header.valid |= uint64_t{1} << i;
  }
  Bytes out;
  append(out, header);
  for (const uint32_t count : rowCounts_) {
    if (count != 0) append(out, count);
  }
  for (const Bytes& rows : tables_) out.insert(out.end(), rows.begin(), rows.end());
  return out;
}

Bytes ImageWriter::metadataRoot() const {
  struct Stream {
    Bytes name;
    Bytes content;
  };
  std::vector<Stream> streams{{paddedName("#~"), tableStream()},
                              {paddedName("#Strings"), strings_},
                              {paddedName("#GUID"), randomGuid()},
                              {paddedName("#Blob"), blobs_}};
  Bytes out;
  append(out, MetadataRootHeader{.streamCount = static_cast<uint16_t>(streams.size())});
  size_t offset = out.size();
  for (const Stream& stream : streams) offset += sizeof(Directory) + stream.name.size();
  for (Stream& stream : streams) {
    stream.content.resize(alignUp(stream.content.size(), sizeof(uint32_t)));
    append(out, Directory{static_cast<uint32_t>(offset), static_cast<uint32_t>(stream.content.size())});
    out.insert(out.end(), stream.name.begin(), stream.name.end());
    offset += stream.content.size();
  }
  for (const Stream& stream : streams) out.insert(out.end(), stream.content.begin(), stream.content.end());
  return out;
}

Bytes ImageWriter::finish() const {
  const Bytes root = metadataRoot();
  const CliHeader cli{.metadata = {kSectionAlignment + sizeof(CliHeader), static_cast<uint32_t>(root.size())}};
  PeHeaders headers;
  headers.section.virtualSize = sizeof cli + root.size();
  headers.section.rawSize = alignUp(headers.section.virtualSize, kFileAlignment);
  headers.optional.imageSize = kSectionAlignment + alignUp(headers.section.virtualSize, kSectionAlignment);

  Bytes image(kFileAlignment + headers.section.rawSize);
  std::memcpy(image.data(), &headers, sizeof headers);
  std::memcpy(&image[kFileAlignment], &cli, sizeof cli);
  std::memcpy(&image[kFileAlignment + sizeof cli], root.data(), root.size());
  return image;
}

}  // namespace cilbridge::remoting
