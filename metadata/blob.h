#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "metadata/token.h"

namespace cilbridge::metadata {

using Blob = std::span<const uint8_t>;

// Throws BadImage as "origin: cause". The origin is a file name, or empty.
[[noreturn]] void failBadImage(std::string_view origin, std::string_view cause);

// A little-endian cursor that throws BadImage rather than read past its end. Copy it to remember a position.
class BlobReader {
 public:
  BlobReader() = default;
  // `origin` is the file that errors name (Image::path()); it must outlive the reader.
  explicit BlobReader(Blob blob, std::string_view origin = {}) : rest_(blob), origin_(origin) {}

  bool atEnd() const { return rest_.empty(); }
  Blob rest() const { return rest_; }
  std::string_view origin() const { return origin_; }

  uint8_t peekByte() const {
    if (rest_.empty()) failTruncated();
    return rest_.front();
  }
  uint8_t readByte() { return readBytes(1).front(); }
  Blob readBytes(size_t count) {
    if (count > rest_.size()) failTruncated();
    const Blob bytes = rest_.first(count);
    rest_ = rest_.subspan(count);
    return bytes;
  }
  template <class T>
  T read() {
    T value;
    std::memcpy(&value, readBytes(sizeof(T)).data(), sizeof(T));
    return value;
  }

  // ECMA-335 II.23.2.
  uint32_t readCompressed() { return peekByte() <= INT8_MAX ? readByte() : readLongCompressed(); }
  int32_t readCompressedSigned();
  // A compressed count of items that take a byte or more each, so that it is safe to reserve that many.
  uint32_t readCount();
  // A SerString (II.23.3); nothing for a null string.
  std::optional<std::string_view> readSerString();

  [[noreturn]] void reject(std::string_view cause) const { failBadImage(origin_, cause); }

 private:
  uint32_t readLongCompressed();
  [[noreturn]] void failTruncated() const;

  Blob rest_;
  std::string_view origin_;
};

}  // namespace cilbridge::metadata
