#pragma once

#include <string>

namespace cilbridge::checker {

// An assembly of a .nupkg in a temporary folder, with its neighbours and the package's native assets for Linux x86-64.
class UnpackedAssembly {
 public:
  // `path` is like "Library.nupkg/lib/net10.0/Library.dll".
  explicit UnpackedAssembly(const std::string& path);
  UnpackedAssembly(const UnpackedAssembly&) = delete;
  UnpackedAssembly& operator=(const UnpackedAssembly&) = delete;
  ~UnpackedAssembly();

  // False under ref/, and under runtimes/ for another system.
  static bool runsHere(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool hasNativeAssets() const { return !nativeFolder_.empty(); }
  // The text, naming native assets by their place in the package.
  [[nodiscard]] std::string withPackagePaths(std::string text) const;

 private:
  void unpack(const std::string& path);

  std::string directory_;
  std::string path_;
  std::string nativeFolder_;
};

}  // namespace cilbridge::checker
