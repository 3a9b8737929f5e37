#pragma once

#include <memory>
#include <optional>
#include <string>

#include "findings/finding.h"
#include "findings/folder.h"
#include "metadata/streams.h"

namespace cilbridge::findings {

// The sequence points of a portable PDB.
class SourceLines {
 public:
  // The PDB embedded in the image, else the one beside it. Null if there is none, or only a Windows PDB.
  // Throws BadImage if it is damaged or belongs to another build.
  static std::unique_ptr<SourceLines> open(const metadata::Image& image, const Folder& folder, const std::string& name);

  SourceLines(const metadata::Image& image, std::unique_ptr<metadata::FileBytes> pdb, std::string origin);

  // A PDB has lines only for code, so a type, a field or an abstract member gets the first line of code in its type.
  SourceLocation locate(metadata::Token token, uint32_t offset) const;

 private:
  std::optional<SourceLocation> locateInMethod(metadata::Token method, uint32_t offset) const;
  SourceLocation locateType(metadata::Token type) const;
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
  mutable std::map<uint32_t, SourceLocation> typeLocations_;
};

}  // namespace cilbridge::findings
