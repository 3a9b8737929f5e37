#include "metadata/pe_file.h"

#include <algorithm>
#include <array>

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

constexpr size_t kPeOffsetPosition = 0x3C;
constexpr uint32_t kPeSignature = 0x00004550;          // "PE\0\0"
constexpr uint32_t kReadyToRunSignature = 0x00525452;  // "RTR\0"
constexpr uint16_t kPe32Magic = 0x10B;
constexpr uint16_t kPe32PlusMagic = 0x20B;
// Where NumberOfRvaAndSizes lies in the optional header. The directories follow it.
constexpr size_t kPe32DirectoryCountPosition = 92;
constexpr size_t kPe32PlusDirectoryCountPosition = 108;
constexpr size_t kChecksumPosition = 64;
constexpr size_t kCertificateDirectoryIndex = 4;
constexpr size_t kDebugDirectoryIndex = 6;
constexpr size_t kCliDirectoryIndex = 14;
// The PE format's own limit. It also bounds the search for an RVA.
constexpr size_t kMaxSections = 96;

// II.25.2.2, after the signature.
struct PeHeader {
  uint32_t signature;
  uint16_t machine;
  uint16_t sectionCount;
  uint32_t timeStamp;
  uint32_t symbolTableOffset;
  uint32_t symbolCount;
  uint16_t optionalHeaderSize;
  uint16_t characteristics;
};

// II.25.3.
struct SectionHeader {
  std::array<char, 8> name;
  uint32_t virtualSize;
  uint32_t rva;
  uint32_t rawSize;
  uint32_t rawOffset;
  uint32_t relocationsOffset;
  uint32_t lineNumbersOffset;
  uint16_t relocationCount;
  uint16_t lineNumberCount;
  uint32_t characteristics;
};

bool isElf(Blob file) {
  return std::string_view(reinterpret_cast<const char*>(file.data()), file.size()).starts_with("\177ELF");
}

}  // namespace

template <class T>
T PeFile::readAt(size_t offset, std::string_view what) const {
  return BlobReader(fileRange(offset, sizeof(T), what)).read<T>();
}

PeFile::PeFile(Blob file, std::string_view origin) : file_(file), origin_(origin) {
  const DataDirectory cli = readHeaders();
  if (cli.rva == 0) failBadImage(origin_, "not a .NET assembly: it is a native Windows binary, with no CLI header");
  cliHeader_ = BlobReader(bytesOf({cli.rva, sizeof(CliHeader)}, "the CLI header")).read<CliHeader>();
}

bool PeFile::isNative(Blob file) {
  PeFile pe;
  pe.file_ = file;
  return isElf(file) || pe.readHeaders().rva == 0;
}

// Returns the CLI header's directory entry.
DataDirectory PeFile::readHeaders() {
  checkMagic();
  const size_t peOffset = readAt<uint32_t>(kPeOffsetPosition, "the MS-DOS header");
  const auto header = readAt<PeHeader>(peOffset, "the PE header");
  if (header.signature != kPeSignature) failBadImage(origin_, "not a .NET assembly: it has no PE signature");
  machine_ = header.machine;

  const size_t optionalOffset = peOffset + sizeof(PeHeader);
  const DataDirectory cli =
      readOptionalHeader(fileRange(optionalOffset, header.optionalHeaderSize, "the optional header"));
  if (cli.rva != 0) readSections(optionalOffset + header.optionalHeaderSize, header.sectionCount);
  return cli;
}

void PeFile::checkMagic() const {
  const std::string_view text(reinterpret_cast<const char*>(file_.data()), file_.size());
  if (text.empty()) failBadImage(origin_, "not a .NET assembly: the file is empty");
  if (isElf(file_)) failBadImage(origin_, "not a .NET assembly: it is a native ELF binary");
  if (!text.starts_with("MZ")) failBadImage(origin_, "not a .NET assembly: it does not start as a PE file does");
}

Blob PeFile::fileRange(size_t offset, size_t size, std::string_view what) const {
  if (offset + size > file_.size()) {
    failBadImage(origin_, fmt::format("the file is truncated: {} ends at byte {}, but there are only {}", what,
                                      offset + size, file_.size()));
  }
  return file_.subspan(offset, size);
}

// Returns the CLI header's directory entry.
DataDirectory PeFile::readOptionalHeader(Blob header) {
  BlobReader reader(header, origin_);
  const auto magic = reader.read<uint16_t>();
  if (magic != kPe32Magic && magic != kPe32PlusMagic) reader.reject("the optional header is neither PE32 nor PE32+");
  isPe32Plus_ = magic == kPe32PlusMagic;
  reader.readBytes((isPe32Plus_ ? kPe32PlusDirectoryCountPosition : kPe32DirectoryCountPosition) - sizeof magic);
  if (reader.read<uint32_t>() <= kCliDirectoryIndex) return {};
  const auto directories = reader.read<std::array<DataDirectory, kCliDirectoryIndex + 1>>();
  debugDirectory_ = directories[kDebugDirectoryIndex];
  return directories[kCliDirectoryIndex];
}

void PeFile::readSections(size_t offset, size_t count) {
  if (count > kMaxSections)
    failBadImage(origin_, fmt::format("it has {} sections; the limit is {}", count, kMaxSections));
  sections_.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const auto header = readAt<SectionHeader>(offset + i * sizeof(SectionHeader), "the section table");
    if (header.rawSize == 0) continue;
    const Blob raw = fileRange(header.rawOffset, header.rawSize, "a section");
    sections_.push_back(
        {header.rva, header.virtualSize == 0 ? raw : raw.first(std::min(header.rawSize, header.virtualSize))});
  }
}

std::vector<uint8_t> PeFile::signedContent() const {
  const size_t peOffset = readAt<uint32_t>(kPeOffsetPosition, "the MS-DOS header");
  const auto header = readAt<PeHeader>(peOffset, "the PE header");
  const size_t optionalOffset = peOffset + sizeof(PeHeader);
  const size_t tableOffset = optionalOffset + header.optionalHeaderSize;
  const Blob headers = fileRange(0, tableOffset + header.sectionCount * sizeof(SectionHeader), "the section table");
  std::vector<uint8_t> content(headers.begin(), headers.end());

  const size_t directories = (isPe32Plus_ ? kPe32PlusDirectoryCountPosition : kPe32DirectoryCountPosition) + 4;
  std::fill_n(&content[optionalOffset + kChecksumPosition], sizeof(uint32_t), 0);
  std::fill_n(&content[optionalOffset + directories + kCertificateDirectoryIndex * sizeof(DataDirectory)],
              sizeof(DataDirectory), 0);

  const Blob signature = bytesOf(cliHeader_.strongNameSignature, "the strong-name signature");
  for (size_t i = 0; i < header.sectionCount; ++i) {
    const auto section = readAt<SectionHeader>(tableOffset + i * sizeof(SectionHeader), "the section table");
    if (section.rawSize == 0) continue;
    for (const uint8_t& byte : fileRange(section.rawOffset, section.rawSize, "a section")) {
      if (&byte < signature.data() || &byte >= signature.data() + signature.size()) content.push_back(byte);
    }
  }
  return content;
}

bool PeFile::isReadyToRun() const {
  const DataDirectory header = cliHeader_.managedNativeHeader;
  return header.size >= sizeof kReadyToRunSignature &&
         BlobReader(bytesOf(header, "the native header")).read<uint32_t>() == kReadyToRunSignature;
}

Blob PeFile::bytesFrom(uint32_t rva, std::string_view what) const {
  for (const Section& section : sections_) {
    if (rva >= section.rva && rva - section.rva < section.bytes.size()) return section.bytes.subspan(rva - section.rva);
  }
  failBadImage(origin_, fmt::format("{} is at RVA 0x{:X}, which is in no section", what, rva));
}

Blob PeFile::bytesOf(DataDirectory range, std::string_view what) const {
  const Blob bytes = bytesFrom(range.rva, what);
  if (range.size > bytes.size()) failBadImage(origin_, fmt::format("{} runs past the end of its section", what));
  return bytes.first(range.size);
}

}  // namespace cilbridge::metadata
