#include "corelib/reflection/empty_image.h"

#include <array>
#include <string_view>

#include "metadata/arena.h"
#include "metadata/attributes.h"
#include "metadata/error.h"

namespace cilbridge::corelib {
namespace {

using metadata::Table;

constexpr uint32_t kPeHeaderPointer = 0x3C;
constexpr uint32_t kFileAlignment = 0x200;
constexpr uint32_t kSectionRva = 0x2000;
constexpr uint32_t kCliHeaderSize = 72;
constexpr uint32_t kCliDirectory = 14;
constexpr uint32_t kDirectoryCount = 16;
constexpr uint32_t kDirectorySize = 8;
constexpr uint16_t kPe32HeaderSize = 224;
constexpr uint16_t kPe32Magic = 0x10B;
constexpr uint16_t kMachineI386 = 0x14C;
constexpr uint16_t kExecutableDll = 0x2002;
constexpr uint32_t kReadableCode = 0x60000020;
constexpr size_t kMaxTwoByteLength = 0x3FFF;
constexpr uint8_t kTwoByteLengthTag = 0x80;

class ImageBytes {
 public:
  template <class T>
  ImageBytes& put(T value) {
    return append({reinterpret_cast<const uint8_t*>(&value), sizeof(T)});
  }
  ImageBytes& u8(uint8_t value) { return put(value); }
  ImageBytes& u16(uint16_t value) { return put(value); }
  ImageBytes& u32(uint32_t value) { return put(value); }
  ImageBytes& append(metadata::Blob more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
    return *this;
  }
  ImageBytes& text(std::string_view text) {
    return append({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
  }
  ImageBytes& padTo(size_t length) {
    bytes.resize(length);
    return *this;
  }
  ImageBytes& align(size_t alignment) { return padTo(alignUp(bytes.size(), alignment)); }
  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(bytes.size()); }

  std::vector<uint8_t> bytes;
};

struct MetadataStreams {
  ImageBytes tables;
  ImageBytes strings;
  ImageBytes userStrings;
  ImageBytes guids;
  ImageBytes blobs;

  uint16_t addString(std::string_view text) {
    if (text.size() > kMaxTwoByteLength) fail(ErrorKind::Argument, "the name of a dynamic assembly is too long");
    const auto index = static_cast<uint16_t>(strings.size());
    strings.text(text).u8(0);
    return index;
  }

  uint16_t addBlob(metadata::Blob blob) {
    if (blob.empty()) return 0;
    if (blob.size() > kMaxTwoByteLength) fail(ErrorKind::Argument, "the key of a dynamic assembly is too long");
    const auto index = static_cast<uint16_t>(blobs.size());
    blobs.u8(static_cast<uint8_t>(kTwoByteLengthTag | blob.size() >> 8U)).u8(static_cast<uint8_t>(blob.size()));
    blobs.append(blob);
    return index;
  }
};

constexpr uint64_t tableBit(Table table) { return uint64_t{1} << static_cast<unsigned>(table); }

MetadataStreams makeStreams(const metadata::AssemblyRow& assembly, const metadata::ModuleRow& module) {
  MetadataStreams streams;
  streams.strings.u8(0);
  streams.userStrings.u8(0);
  streams.blobs.u8(0);
  streams.guids.append(module.mvid);

  ImageBytes& tables = streams.tables;
  tables.u32(0).u8(2).u8(0).u8(0).u8(1);  // version 2.0, narrow heap indices
  tables.put(tableBit(Table::Module) | tableBit(Table::TypeDef) | tableBit(Table::Assembly)).put(uint64_t{0});
  tables.u32(1).u32(1).u32(1);  // a row each
  tables.u16(0).u16(streams.addString(module.name)).u16(1).u16(0).u16(0);
  tables.u32(0).u16(streams.addString("<Module>")).u16(0).u16(0).u16(1).u16(1);
  const metadata::Version& version = assembly.version;
  tables.u32(assembly.hashAlgorithm).u16(version.major).u16(version.minor).u16(version.build).u16(version.revision);
  tables.u32(assembly.flags).u16(streams.addBlob(assembly.publicKey));
  tables.u16(streams.addString(assembly.name)).u16(streams.addString(assembly.culture));
  return streams;
}

ImageBytes makeMetadata(MetadataStreams streams) {
  struct Stream {
    std::string_view name;
    ImageBytes* content;
  };
  const std::array<Stream, 5> list{{{"#~", &streams.tables},
                                    {"#Strings", &streams.strings},
                                    {"#US", &streams.userStrings},
                                    {"#GUID", &streams.guids},
                                    {"#Blob", &streams.blobs}}};
  constexpr std::string_view kVersion = "v4.0.30319";
  ImageBytes root;
  root.text("BSJB").u16(1).u16(1).u32(0).u32(alignUp(kVersion.size() + 1, 4)).text(kVersion).u8(0).align(4);
  root.u16(0).u16(list.size());

  uint32_t offset = root.size();
  for (const Stream& stream : list) offset += 2 * sizeof(uint32_t) + alignUp(stream.name.size() + 1, 4);
  for (const Stream& stream : list) {
    root.u32(offset).u32(stream.content->align(4).size()).text(stream.name).u8(0).align(4);
    offset += stream.content->size();
  }
  for (const Stream& stream : list) root.append(stream.content->bytes);
  return root;
}

ImageBytes makeSection(const ImageBytes& metadataRoot) {
  ImageBytes section;
  section.u32(kCliHeaderSize).u16(2).u16(5).u32(kSectionRva + kCliHeaderSize).u32(metadataRoot.size());
  section.u32(metadata::CliFlags::kIlOnly).padTo(kCliHeaderSize).append(metadataRoot.bytes).align(kFileAlignment);
  return section;
}

ImageBytes makePeHeaders(uint32_t sectionSize) {
  ImageBytes file;
  file.text("MZ").padTo(kPeHeaderPointer).u32(kPeHeaderPointer + sizeof(uint32_t));
  file.text("PE").u16(0).u16(kMachineI386).u16(1).u32(0).u32(0).u32(0).u16(kPe32HeaderSize).u16(kExecutableDll);

  const uint32_t end = file.size() + kPe32HeaderSize;
  const uint32_t directories = end - kDirectoryCount * kDirectorySize;
  file.u16(kPe32Magic).padTo(directories - sizeof(uint32_t)).u32(kDirectoryCount);
  file.padTo(directories + kCliDirectory * kDirectorySize).u32(kSectionRva).u32(kCliHeaderSize).padTo(end);

  file.text(".text").u8(0).u16(0).u32(sectionSize).u32(kSectionRva).u32(sectionSize).u32(kFileAlignment);
  file.u32(0).u32(0).u32(0).u32(kReadableCode).padTo(kFileAlignment);
  return file;
}

}  // namespace

std::vector<uint8_t> makeEmptyImage(const metadata::AssemblyRow& assembly, const metadata::ModuleRow& module) {
  const ImageBytes section = makeSection(makeMetadata(makeStreams(assembly, module)));
  return makePeHeaders(section.size()).append(section.bytes).bytes;
}

}  // namespace cilbridge::corelib
