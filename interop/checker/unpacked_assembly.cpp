#include "interop/checker/unpacked_assembly.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "findings/folder.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::checker {
namespace {

size_t packagePathLength(const std::string& path) {
  constexpr std::string_view kExtension = ".nupkg/";
  return toLowerAscii(path).rfind(kExtension) + kExtension.size() - 1;
}

// A folder's file names hold no separator, so they cannot lead out of the directory.
void unpackInto(const findings::Folder& folder, const std::string& directory) {
  for (const std::string& name : folder.fileNames()) {
    if (name.empty() || name == "." || name == "..") continue;
    const auto file = folder.read(name);
    std::ofstream output(resolver::joinPath(directory, name), std::ios::binary);
    output.write(reinterpret_cast<const char*>(file->bytes().data()), std::ssize(file->bytes()));
    if (!output.flush()) fail(ErrorKind::FileLoad, "{}: cannot be unpacked into {}", folder.pathOf(name), directory);
  }
}

void removeUnpacked(const std::string& directory) {
  std::error_code ignored;
  std::filesystem::remove_all(directory, ignored);
}

}  // namespace

UnpackedAssembly::UnpackedAssembly(const std::string& path)
    : directory_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / "cilbridge-XXXXXX") {
  if (mkdtemp(directory_.data()) == nullptr) fail(ErrorKind::FileLoad, "{}: cannot make {}", path, directory_);
  try {
    unpack(path);
  } catch (...) {
    removeUnpacked(directory_);
    throw;
  }
}

UnpackedAssembly::~UnpackedAssembly() { removeUnpacked(directory_); }

void UnpackedAssembly::unpack(const std::string& path) {
  const std::string package = path.substr(0, packagePathLength(path));
  const std::string name(resolver::fileNameOf(path));
  path_ = resolver::joinPath(directory_, name);
  for (const findings::Folder& folder : findings::Folder::inPackage(package)) {
    const bool isNative = folder.pathOf("") == package + "/runtimes/linux-x64/native/";
    if (isNative) nativeFolder_ = folder.pathOf("");
    if (isNative || folder.pathOf(name) == path) unpackInto(folder, directory_);
  }
}

bool UnpackedAssembly::runsHere(const std::string& path) {
  const std::string inner = toLowerAscii(path.substr(packagePathLength(path) + 1));
  if (!inner.starts_with("runtimes/")) return !inner.starts_with("ref/");
  return inner.starts_with("runtimes/linux-x64/") || inner.starts_with("runtimes/linux/") ||
         inner.starts_with("runtimes/unix/");
}

std::string UnpackedAssembly::withPackagePaths(std::string text) const {
  const std::string prefix = directory_ + '/';
  for (size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + nativeFolder_.size())) {
    text.replace(at, prefix.size(), nativeFolder_);
  }
  return text;
}

}  // namespace cilbridge::checker
