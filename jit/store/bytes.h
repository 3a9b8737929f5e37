#pragma once

// The store's encoding: numbers of seven bits to a byte, and counted runs of bytes.

#include <cstdint>
#include <string_view>
#include <vector>

#include "metadata/blob.h"

namespace cilbridge::jit {

using Bytes = std::vector<uint8_t>;
using metadata::Blob;

inline std::string_view textOf(Blob bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <class T>
Blob blobOf(std::span<const T> items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size_bytes()};
}

inline uint64_t hashOf(Blob bytes) { return std::hash<std::string_view>()(textOf(bytes)); }

class ByteWriter {
 public:
  Bytes bytes;

  void writeNumber(uint64_t number) {
    for (; number > INT8_MAX; number >>= 7) bytes.push_back(uint8_t(number) | 0x80);
    bytes.push_back(uint8_t(number));
  }
  void writeSigned(int32_t number) { writeNumber(uint32_t(number) << 1 ^ uint32_t(number >> 31)); }
  void writeRaw(Blob run) { bytes.insert(bytes.end(), run.begin(), run.end()); }
  void writeRun(Blob run) {
    writeNumber(run.size());
    writeRaw(run);
  }
};

// Throws Error rather than read past the end.
class ByteReader : public metadata::BlobReader {
 public:
  explicit ByteReader(Blob bytes) : BlobReader(bytes, "stored code") {}

  uint64_t readNumber() {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = readByte();
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte <= INT8_MAX) return number;
    }
    reject("a number is too long");
  }
  uint64_t readBelow(uint64_t limit) {
    const uint64_t number = readNumber();
    if (number >= limit) reject("a number is out of range");
    return number;
  }
  size_t readLength() { return readBelow(rest().size()); }  // of a list whose items take a byte or more each
  int32_t readSigned() {
    const auto folded = uint32_t(readNumber());
    return int32_t(folded >> 1 ^ -(folded & 1));
  }
  Blob readRun() { return readBytes(readNumber()); }
};

}  // namespace cilbridge::jit
