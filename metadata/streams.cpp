#include "metadata/streams.h"

#include "metadata/arena.h"
#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

constexpr uint32_t kMetadataSignature = 0x424A5342;  // "BSJB"
constexpr size_t kMaxStreamNameSize = 32;
constexpr size_t kStreamNameAlignment = 4;

std::string_view asText(Blob bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string_view upToNul(std::string_view text) { return text.substr(0, text.find('\0')); }

}  // namespace

Streams::Streams(Blob metadata, std::string_view origin) : origin_(origin) {
  BlobReader reader(metadata, origin);
  if (reader.read<uint32_t>() != kMetadataSignature) reader.reject("the metadata does not start with its signature");
  reader.read<uint32_t>();  // the major and minor version, which readers are to ignore
  reader.read<uint32_t>();  // reserved
  version_ = upToNul(asText(reader.readBytes(reader.read<uint32_t>())));
  reader.read<uint16_t>();  // flags, reserved
  for (auto left = reader.read<uint16_t>(); left > 0; --left) readStreamHeader(reader, metadata);
  if (tableStream_.empty()) reader.reject("the metadata has no table stream");
}

void Streams::readStreamHeader(BlobReader& reader, Blob metadata) {
  const size_t offset = reader.read<uint32_t>();
  const size_t size = reader.read<uint32_t>();
  const std::string_view name = upToNul(asText(reader.rest()).substr(0, kMaxStreamNameSize));
  reader.readBytes(alignUp(name.size() + 1, kStreamNameAlignment));
  if (offset + size > metadata.size()) reader.reject("a stream runs past the end of the metadata");

  const Blob stream = metadata.subspan(offset, size);
  if (name == "#~" || name == "#-") {
    tableStream_ = stream;
  } else if (name == "#Strings") {
    // Dropping an unterminated tail makes every offset the start of a terminated string.
    strings_ = asText(stream).substr(0, asText(stream).rfind('\0') + 1);
  } else if (name == "#Blob") {
    blobs_ = stream;
  } else if (name == "#GUID") {
    guids_ = stream;
  } else if (name == "#US") {
    userStrings_ = stream;
  } else if (name == "#JTD") {
    reader.reject("the metadata is an edit-and-continue delta, not a module");
  }
}

std::string_view Streams::string(uint32_t offset) const {
  if (offset < strings_.size()) return &strings_[offset];
  if (offset != 0) failOutside("#Strings", offset);
  return "";
}

Guid Streams::guid(uint32_t index) const {
  if (index == 0) return {};
  if (index > guids_.size() / sizeof(Guid)) failOutside("#GUID", index);
  return BlobReader(guids_.subspan((index - 1) * sizeof(Guid))).read<Guid>();
}

Blob Streams::sizedEntry(Blob heap, uint32_t offset, std::string_view heapName) const {
  if (offset >= heap.size()) failOutside(heapName, offset);
  BlobReader reader(heap.subspan(offset), origin_);
  return reader.readBytes(reader.readCompressed());
}

void Streams::failOutside(std::string_view heapName, uint32_t index) const {
  failBadImage(origin_, fmt::format("index 0x{:X} is outside the {} heap", index, heapName));
}

}  // namespace cilbridge::metadata
