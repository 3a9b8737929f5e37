#include "metadata/blob.h"

#include <string>

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

// The top bits of a compressed integer's first byte give its length.
constexpr uint8_t kTwoByteTag = 0x80;
constexpr uint8_t kFourByteTag = 0xC0;
constexpr uint8_t kInvalidTag = 0xE0;
constexpr uint8_t kNullString = 0xFF;

// The bits of payload in a compressed integer of one, two and four bytes.
constexpr int kOneByteBits = 7;
constexpr int kTwoByteBits = 14;
constexpr int kFourByteBits = 29;

int payloadBits(uint8_t firstByte) {
  if (firstByte < kTwoByteTag) return kOneByteBits;
  return firstByte < kFourByteTag ? kTwoByteBits : kFourByteBits;
}

}  // namespace

void failBadImage(std::string_view origin, std::string_view cause) {
  if (origin.empty()) throw Error(ErrorKind::BadImage, std::string(cause));
  throw Error(ErrorKind::BadImage, fmt::format("{}: {}", origin, cause), std::string(origin));
}

uint32_t BlobReader::readLongCompressed() {
  const uint8_t first = peekByte();
  if (first >= kInvalidTag) reject(fmt::format("0x{:02X} does not start a compressed integer", first));
  const uint32_t bigEndian =
      first < kFourByteTag ? __builtin_bswap16(read<uint16_t>()) : __builtin_bswap32(read<uint32_t>());
  return bigEndian & ((1U << payloadBits(first)) - 1);
}

int32_t BlobReader::readCompressedSigned() {
  const int bits = payloadBits(peekByte());
  // The sign was rotated into the lowest bit.
  const uint32_t rotated = readCompressed();
  const auto value = static_cast<int32_t>(rotated >> 1);
  return (rotated & 1) != 0 ? value - (1 << (bits - 1)) : value;
}

uint32_t BlobReader::readCount() {
  const uint32_t count = readCompressed();
  if (count > rest_.size()) reject(fmt::format("a blob announces {} items but has {} bytes left", count, rest_.size()));
  return count;
}

std::optional<std::string_view> BlobReader::readSerString() {
  if (peekByte() == kNullString) {
    readByte();
    return std::nullopt;
  }
  const Blob text = readBytes(readCompressed());
  return std::string_view(reinterpret_cast<const char*>(text.data()), text.size());
}

void BlobReader::failTruncated() const { reject("a blob, header or method body is truncated"); }

}  // namespace cilbridge::metadata
