#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "metadata/blob.h"
#include "metadata/rows.h"

namespace cilbridge::metadata {

// The metadata root and its heaps (ECMA-335 II.24.2.1 to II.24.2.5).
class Streams {
 public:
  // Both arguments must outlive it. Throws BadImage.
  Streams(Blob metadata, std::string_view origin);
  explicit Streams(std::string_view origin) : origin_(origin) {}  // empty ones

  std::string_view origin() const { return origin_; }
  std::string_view version() const { return version_; }
  Blob tableStream() const { return tableStream_; }

  std::string_view string(uint32_t offset) const;
  Blob blob(uint32_t offset) const { return offset == 0 ? Blob() : sizedEntry(blobs_, offset, "#Blob"); }
  Guid guid(uint32_t index) const;
  Blob userString(uint32_t offset) const { return sizedEntry(userStrings_, offset, "#US"); }

 private:
  void readStreamHeader(BlobReader& reader, Blob metadata);
  Blob sizedEntry(Blob heap, uint32_t offset, std::string_view heapName) const;
  [[noreturn]] void failOutside(std::string_view heapName, uint32_t index) const;

  std::string_view origin_;
  std::string_view version_;
  Blob tableStream_;
  std::string_view strings_;  // ends with a NUL, or is empty
  Blob blobs_;
  Blob guids_;
  Blob userStrings_;
};

}  // namespace cilbridge::metadata
