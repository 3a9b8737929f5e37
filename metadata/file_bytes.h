#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "metadata/blob.h"

namespace cilbridge::metadata {

// A file's content, mapped read-only or held in memory.
class FileBytes {
 public:
  // Throws FileNotFound, or FileLoad if the file cannot be read.
  explicit FileBytes(const std::string& path);
  explicit FileBytes(std::vector<uint8_t> bytes) : owned_(std::move(bytes)) {}
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  Blob bytes() const {
    return mapping_ != nullptr ? Blob(static_cast<const uint8_t*>(mapping_), mappedSize_) : Blob(owned_);
  }

 private:
  void* mapping_ = nullptr;
  size_t mappedSize_ = 0;
  std::vector<uint8_t> owned_;
};

}  // namespace cilbridge::metadata
