#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/file_bytes.h"
#include "metadata/image.h"

namespace cilbridge::findings {

class Package;

// Files that lie side by side, on disk or in a NuGet package.
class Folder {
 public:
  // An empty path is the current directory.
  static Folder onDisk(const std::string& path);
  // Each folder of the package. Throws FileLoad if it is no zip archive.
  static std::vector<Folder> inPackage(const std::string& path);

  const std::vector<std::string>& fileNames() const { return fileNames_; }
  // The spelling of the file with this name, whatever its case; null if there is none.
  const std::string* find(std::string_view name) const;
  // For messages. A file in a package is "Library.nupkg/lib/net10.0/Library.dll".
  std::string pathOf(const std::string& name) const { return prefix_ + name; }
  bool isOnDisk() const { return package_ == nullptr; }

  std::unique_ptr<metadata::FileBytes> read(const std::string& name) const;
  std::unique_ptr<metadata::Image> openImage(const std::string& name) const;

 private:
  void add(const std::string& name);

  std::string prefix_;
  std::vector<std::string> fileNames_;
  std::map<std::string, std::string> byLowerCase_;
  std::shared_ptr<Package> package_;
  std::map<std::string, uint64_t> packageIndexes_;
};

bool isAssemblyFileName(std::string_view name);

}  // namespace cilbridge::findings
