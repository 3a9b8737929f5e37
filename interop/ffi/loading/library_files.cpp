#include "interop/ffi/loading/library_files.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "interop/ffi/loading/elf_file.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::ffi {
namespace {

using Paths = std::vector<std::string>;

constexpr const char* kLoaderCachePath = "/etc/ld.so.cache";

// The format that ldconfig writes.
struct LoaderCacheHeader {
  static constexpr std::string_view kMagic = "glibc-ld.so.cache1.1";

  char magic[kMagic.size()];
  uint32_t entryCount;
  uint32_t unused[6];
};

struct LoaderCacheEntry {
  static constexpr uint32_t kGlibcX64 = 0x0303;

  uint32_t flags;
  uint32_t nameOffset;
  uint32_t pathOffset;
  uint32_t unused;
  uint64_t neededCapabilities;
};

void addCachedLibraries(Paths& paths) {
  if (!resolver::isFile(kLoaderCachePath)) return;
  const metadata::FileBytes file(kLoaderCachePath);
  const std::string_view bytes(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  if (bytes.size() < sizeof(LoaderCacheHeader) || !bytes.starts_with(LoaderCacheHeader::kMagic)) return;
  const auto* header = reinterpret_cast<const LoaderCacheHeader*>(bytes.data());
  const size_t count = std::min<size_t>(header->entryCount, (bytes.size() - sizeof *header) / sizeof(LoaderCacheEntry));
  for (const LoaderCacheEntry& entry : std::span(reinterpret_cast<const LoaderCacheEntry*>(header + 1), count)) {
    if (entry.flags != LoaderCacheEntry::kGlibcX64 || entry.neededCapabilities != 0) continue;
    const std::string_view rest = bytes.substr(std::min<size_t>(entry.pathOffset, bytes.size()));
    paths.emplace_back(rest.substr(0, rest.find('\0')));
  }
}

// LD_LIBRARY_PATH and the standard folders, less those that depend on the current directory.
Paths loaderDirectories() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, buffer.data()) != 0) return {};
  Paths directories;
  for (const Dl_serpath& path : std::span(&buffer.front().dls_serpath[0], size.dls_cnt)) {
    if (path.dls_name[0] == '/') directories.emplace_back(path.dls_name);
  }
  return directories;
}

Paths filesIn(std::span<const std::string> directories) {
  Paths paths;
  for (const std::string& directory : directories) {
    for (const std::string& name : resolver::listDirectory(directory)) {
      paths.push_back(resolver::joinPath(directory, name));
    }
  }
  return paths;
}

// In lower case, with no "lib" and no platform's suffix.
std::string bareStemOf(std::string_view name) {
  std::string stem = toLowerAscii(name);
  for (const std::string_view suffix : {".dll", ".dylib", ".so"}) {
    if (stem.ends_with(suffix)) stem.resize(stem.size() - suffix.size());
  }
  return stem.starts_with("lib") ? stem.substr(std::strlen("lib")) : stem;
}

// "1" for libver.so.1.2, and empty for libver.so. Nothing if the file is not that library.
std::optional<std::string_view> majorVersionOf(std::string_view path, std::string_view stem) {
  constexpr std::string_view kSuffix = ".so";
  const std::string_view name = resolver::fileNameOf(path);
  const size_t end = name.rfind(kSuffix);
  if (end == std::string_view::npos || bareStemOf(name.substr(0, end + kSuffix.size())) != stem) return {};
  const std::string_view version = name.substr(end + kSuffix.size());
  if (version.empty()) return version;
  if (version[0] != '.' || version.find_first_not_of(".0123456789") != std::string_view::npos) return {};
  return version.substr(1, version.find('.', 1) - 1);
}

std::optional<std::string> chooseVersion(std::string_view name, const Paths& paths) {
  const std::string stem = bareStemOf(name);
  std::optional<std::string> chosen;
  const std::string* rival = nullptr;
  for (const std::string& path : paths) {
    const std::optional<std::string_view> major = majorVersionOf(path, stem);
    if (!major || !isElfFile(path)) continue;
    if (major->empty()) return path;
    if (!chosen) {
      chosen = path;
    } else if (major != majorVersionOf(*chosen, stem) && resolver::realPath(path) != resolver::realPath(*chosen)) {
      rival = &path;
    }
  }
  if (!chosen || rival == nullptr) return chosen;
  throw Error(ErrorKind::DllNotFound,
              fmt::format("Unable to load shared library '{}': both {} and {} are installed; name the one that you "
                          "need in the import or in a <dllmap>",
                          name, *chosen, *rival),
              std::string(name));
}

}  // namespace

std::optional<std::string> findSystemLibrary(std::string_view fileName) {
  Paths paths;
  for (const std::string& directory : loaderDirectories()) paths.push_back(resolver::joinPath(directory, fileName));
  addCachedLibraries(paths);
  const auto found = std::find_if(paths.begin(), paths.end(), [&](const std::string& path) {
    return resolver::fileNameOf(path) == fileName && resolver::isFile(path);
  });
  return found != paths.end() ? std::optional(*found) : std::nullopt;
}

std::optional<std::string> findLooselyNamedLibrary(std::string_view name, std::span<const std::string> directories) {
  if (name.find('/') != std::string_view::npos || bareStemOf(name).empty()) return {};
  if (std::optional<std::string> own = chooseVersion(name, filesIn(directories))) return own;
  Paths system = filesIn(loaderDirectories());
  addCachedLibraries(system);
  return chooseVersion(name, system);
}

}  // namespace cilbridge::ffi
