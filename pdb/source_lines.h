#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "metadata/file_bytes.h"
#include "metadata/image.h"
#include "metadata/streams.h"

namespace cilbridge::pdb {

struct Location {
  std::string file;  // empty if it is not known
  uint32_t line = 0;
  uint32_t column = 0;
};

struct File {
  std::string path;
  std::unique_ptr<metadata::FileBytes> bytes;
};

// The sequence points of a portable PDB.
class SourceLines {
 public:
  // The PDB embedded in the image, else the one beside it. Null if there is none, or only a Windows PDB.
  // Throws BadImage if it is damaged or belongs to another build.
  static std::unique_ptr<SourceLines> open(const metadata::Image& image,
                                           const std::function<std::optional<File>()>& readBeside);

  SourceLines(const metadata::Image& image, std::unique_ptr<metadata::FileBytes> pdb, std::string origin);

  // A PDB has lines only for code, so a type, a field or an abstract member gets the first line of code in its type.
  Location locate(metadata::Token token, uint32_t offset) const;
  std::optional<Location> locateInMethod(metadata::Token method, uint32_t offset) const;  // from any thread

 private:
  Location locateType(metadata::Token type) const;
  std::string documentName(uint32_t row) const;
  metadata::BlobReader rowOf(metadata::Blob table, size_t rowSize, uint32_t row) const;

  const metadata::Image& image_;
  std::unique_ptr<metadata::FileBytes> pdb_;
  std::string origin_;
  metadata::Streams streams_;
  size_t blobIndexSize_ = 0;
  size_t documentIndexSize_ = 0;
  size_t documentRowSize_ = 0;
  metadata::Blob documents_;
  metadata::Blob methods_;
  mutable std::map<uint32_t, Location> typeLocations_;
};

}  // namespace cilbridge::pdb
