#include "interop/ffi/loading/native_library.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "interop/ffi/loading/elf_file.h"
#include "interop/ffi/loading/library_files.h"
#include "interop/ffi/loading/near_names.h"

namespace cilbridge::ffi {
namespace {

std::string lastLoaderError() {
  const char* text = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  return text != nullptr ? text : "unknown error";
}

// The file behind a candidate that dlopen refused, if there is one.
std::optional<std::string> fileOfCandidate(const std::string& candidate) {
  if (candidate.find('/') == std::string::npos) return findSystemLibrary(candidate);
  return access(candidate.c_str(), F_OK) == 0 ? std::optional(candidate) : std::nullopt;
}

// The loader's message starts with the file that it could not use: the candidate itself, or one of its dependencies.
void recordFailure(LibrarySearch& search, const std::string& candidate, std::string message) {
  const std::optional<std::string> file = fileOfCandidate(candidate);
  const std::string path = file.value_or(candidate);
  bool blamesItself = false;
  for (const std::string& prefix : {candidate + ": ", path + ": "}) {
    if (!message.starts_with(prefix)) continue;
    message.erase(0, prefix.size());
    blamesItself = true;
  }
  const bool isAbsent = message.ends_with(strerror(ENOENT));  // NOLINT(concurrency-mt-unsafe): a known code
  if (blamesItself && isAbsent && !file) {
    search.tried.push_back(candidate);
    return;
  }
  if (search.foundLibrary) return;
  // The loader passes over a file for another processor as if it were not there.
  if (blamesItself && (isAbsent || message.starts_with("wrong ELF class"))) {
    message = "it is built for another architecture";
  } else if (isAbsent) {
    message = fmt::format("it needs {}, which was not found", message.substr(0, message.find(": ")));
  }
  search.foundLibrary = !file || isElfFile(*file);
  if (search.foundLibrary || search.cause.empty()) search.cause = fmt::format("{} does not load: {}", path, message);
}

std::string suggestionsFrom(const std::string& path, std::string_view name) {
  try {
    return suggestSymbols(name, ElfFile(path).exportedSymbols());
  } catch (const Error&) {
    return {};  // the file has gone since it was loaded
  }
}

}  // namespace

Error LibrarySearch::error(std::string_view name) const {
  std::string message =
      fmt::format("Unable to load shared library '{}': {}", name, cause.empty() ? "no such file was found" : cause);
  for (const std::string& candidate : tried) message += fmt::format("\n  not found: {}", candidate);
  return {ErrorKind::DllNotFound, message, std::string(name)};
}

LibrarySearch openLibrary(std::span<const std::string> candidates) {
  LibrarySearch search;
  std::vector<std::pair<const std::string*, std::string>> failures;
  for (const std::string& candidate : candidates) {
    if (candidate.empty()) continue;  // dlopen would answer with the main program
    search.handle = dlopen(candidate.c_str(), RTLD_LAZY);
    if (search.handle != nullptr) return search;
    failures.emplace_back(&candidate, lastLoaderError());
  }
  for (const auto& [candidate, message] : failures) recordFailure(search, *candidate, message);
  return search;
}

void closeLibrary(void* handle) {
  if (dlclose(handle) != 0) fail(ErrorKind::Argument, "Unable to free a native library: {}", lastLoaderError());
}

void* findSymbol(void* handle, const std::string& name) { return dlsym(handle, name.c_str()); }

Error missingSymbol(void* handle, std::string_view name) {
  link_map* map = nullptr;
  const bool hasFile = dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_name[0] != '\0';
  return {ErrorKind::EntryPointNotFound,
          fmt::format("Unable to find an entry point named '{}' in shared library '{}'.{}", name,
                      hasFile ? map->l_name : "the main program", hasFile ? suggestionsFrom(map->l_name, name) : ""),
          std::string(name)};
}

}  // namespace cilbridge::ffi
