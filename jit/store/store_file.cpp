#include "jit/store/store_file.h"

#include <algorithm>
#include <cstring>

#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

struct FileHeader {
  uint64_t runtimeKey;  // covers the format too, since it changes with every build
  uint64_t fileSize;
  uint64_t assembliesChecksum;
  uint32_t assembliesSize;
  uint32_t slotCount;
};

// Keeps a look-up short even in an index that damage has filled.
constexpr size_t kLongestProbe = 64;

template <class T>
void putAt(Bytes& bytes, size_t offset, const T& item) {
  std::memcpy(&bytes[offset], &item, sizeof item);
}

void appendRecord(ByteWriter& file, const StoredRecord& record) {
  ByteWriter contents;
  for (const Blob part : {record.key, record.dependencies, record.body}) contents.writeRun(part);
  const uint64_t checksum = hashOf(contents.bytes);
  file.writeRaw(blobOf(std::span(&checksum, 1)));
  file.writeRun(contents.bytes);
}

}  // namespace

struct StoreFile::Slot {
  uint32_t keyHash;
  uint32_t offset;  // 0 in an empty one
};

StoreFile::StoreFile(Blob bytes, uint64_t runtimeKey) {
  if (bytes.size() < sizeof(FileHeader)) return;
  ByteReader reader(bytes);
  const auto header = reader.read<FileHeader>();
  const size_t slotsSize = header.slotCount * sizeof(Slot);
  if (header.runtimeKey != runtimeKey || header.fileSize != bytes.size() ||
      header.assembliesSize + slotsSize > reader.rest().size()) {
    return;
  }
  const Blob assemblies = reader.readBytes(header.assembliesSize);
  if (hashOf(assemblies) != header.assembliesChecksum) return;
  bytes_ = bytes;
  assemblies_ = assemblies;
  slots_ = reader.readBytes(slotsSize);
}

Bytes StoreFile::compose(uint64_t runtimeKey, Blob assemblies, std::span<const StoredRecord> records) {
  std::vector<Slot> slots(2 * records.size() + 1);
  const size_t slotsOffset = sizeof(FileHeader) + assemblies.size();
  ByteWriter file{Bytes(sizeof(FileHeader))};
  file.writeRaw(assemblies);
  file.writeRaw(blobOf<Slot>(slots));
  for (const StoredRecord& record : records) {
    const auto keyHash = uint32_t(hashOf(record.key));
    size_t index = keyHash % slots.size();
    while (slots[index].offset != 0) index = (index + 1) % slots.size();
    slots[index] = {keyHash, uint32_t(file.bytes.size())};
    putAt(file.bytes, slotsOffset + index * sizeof(Slot), slots[index]);
    appendRecord(file, record);
  }
  const FileHeader header{runtimeKey, file.bytes.size(), hashOf(assemblies), uint32_t(assemblies.size()),
                          uint32_t(slots.size())};
  putAt(file.bytes, 0, header);
  return std::move(file.bytes);
}

size_t StoreFile::slotCount() const { return slots_.size() / sizeof(Slot); }

StoreFile::Slot StoreFile::slotAt(size_t index) const {
  return ByteReader(slots_.subspan(index * sizeof(Slot))).read<Slot>();
}

std::optional<StoredRecord> StoreFile::recordAt(uint32_t offset) const {
  try {
    ByteReader file(bytes_);
    file.readBytes(offset);
    const auto checksum = file.read<uint64_t>();
    const Blob contents = file.readRun();
    if (hashOf(contents) != checksum) return {};
    ByteReader parts(contents);
    return StoredRecord{parts.readRun(), parts.readRun(), parts.readRun()};
  } catch (const Error&) {
    return {};
  }
}

std::optional<StoredRecord> StoreFile::find(Blob key) const {
  const auto keyHash = uint32_t(hashOf(key));
  for (size_t step = 0; step < std::min(slotCount(), kLongestProbe); step++) {
    const Slot slot = slotAt((keyHash + step) % slotCount());
    if (slot.offset == 0) break;
    const std::optional<StoredRecord> record = slot.keyHash == keyHash ? recordAt(slot.offset) : std::nullopt;
    if (record && textOf(record->key) == textOf(key)) return record;
  }
  return {};
}

std::vector<StoredRecord> StoreFile::records() const {
  std::vector<StoredRecord> records;
  if (bytes_.empty()) return records;
  for (const uint8_t* next = slots_.data() + slots_.size(); next < bytes_.data() + bytes_.size();) {
    const std::optional<StoredRecord> record = recordAt(next - bytes_.data());
    if (!record) break;
    records.push_back(*record);
    next = record->body.data() + record->body.size();
  }
  return records;
}

}  // namespace cilbridge::jit
