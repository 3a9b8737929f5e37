#include "interop/checker/libraries.h"

#include <algorithm>
#include <sstream>

#include "interop/checker/debug_info.h"
#include "interop/ffi/loading/import_search.h"
#include "interop/ffi/loading/library_files.h"
#include "metadata/error.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::checker {
namespace {

std::vector<std::string> runPathsOf(const ffi::ElfFile& file, const std::string& origin) {
  std::vector<std::string> directories;
  for (const int64_t tag : {DT_RUNPATH, DT_RPATH}) {
    for (const std::string& list : file.dynamicStrings(tag)) {
      std::istringstream entries(list);
      for (std::string directory; std::getline(entries, directory, ':');) {
        for (const std::string_view variable : {"$ORIGIN", "${ORIGIN}"}) {
          if (directory.starts_with(variable)) directory.replace(0, variable.size(), origin);
        }
        directories.push_back(directory);
      }
    }
  }
  return directories;
}

std::optional<std::string> fileFor(const std::string& name, const std::vector<std::string>& directories = {}) {
  if (name.find('/') != std::string::npos) return resolver::isFile(name) ? std::optional(name) : std::nullopt;
  for (const std::string& directory : directories) {
    if (std::string path = resolver::joinPath(directory, name); resolver::isFile(path)) return path;
  }
  return ffi::findSystemLibrary(name);
}

}  // namespace

Library::Library(std::string file) : path(std::move(file)) {
  try {
    const ffi::ElfFile elf(path);
    symbols = elf.exportedSymbols();
    neededNames = elf.dynamicStrings(DT_NEEDED);
    runPaths = runPathsOf(elf, resolver::parentOf(path));
  } catch (const Error& error) {
    fault = error.what();
  }
}

Library::~Library() = default;

const DebugInfo& Library::debugInfo() {
  if (!debugInfo_) debugInfo_ = std::make_unique<DebugInfo>(path);
  return *debugInfo_;
}

Library& Libraries::open(const std::string& path) { return byPath_.try_emplace(path, path).first->second; }

LibraryScope Libraries::scopeOf(const std::string& path) {
  LibraryScope scope{{&open(path)}};
  std::vector<std::string> directories;
  for (size_t index = 0; index < scope.libraries.size(); ++index) {
    const Library& library = *scope.libraries[index];
    if (!library.fault.empty()) return {{}, fmt::format("{} does not load: {}", library.path, library.fault)};
    directories.insert(directories.end(), library.runPaths.begin(), library.runPaths.end());
    for (const std::string& name : library.neededNames) {
      const std::optional<std::string> file = fileFor(name, directories);
      if (!file) return {{}, fmt::format("{} does not load: it needs {}, which was not found", library.path, name)};
      Library* needed = &open(resolver::realPath(*file).value_or(*file));
      if (std::find(scope.libraries.begin(), scope.libraries.end(), needed) == scope.libraries.end()) {
        scope.libraries.push_back(needed);
      }
    }
  }
  return scope;
}

LibraryScope Libraries::search(const std::string& name, const std::vector<std::string>& candidates) {
  LibraryScope broken;
  for (const std::string& candidate : candidates) {
    const std::optional<std::string> file = fileFor(candidate);
    if (!file || !ffi::isElfFile(*file)) continue;
    LibraryScope scope = scopeOf(*file);
    if (scope.fault.empty()) return scope;
    if (broken.fault.empty()) broken = std::move(scope);
  }
  if (!broken.fault.empty()) return broken;
  try {
    const std::optional<std::string> file = ffi::findLooselyNamedLibrary(name, ffi::directoriesOf(candidates));
    return file ? scopeOf(*file) : LibraryScope{};
  } catch (const Error& rivalry) {
    return {{}, rivalry.what()};
  }
}

const LibraryScope& Libraries::find(const std::string& name, const std::vector<std::string>& candidates) {
  const auto known = byCandidates_.find(candidates);
  return known != byCandidates_.end() ? known->second
                                      : byCandidates_.emplace(candidates, search(name, candidates)).first->second;
}

}  // namespace cilbridge::checker
