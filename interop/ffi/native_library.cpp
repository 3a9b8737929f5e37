#include "interop/ffi/native_library.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace cilbridge::ffi {
namespace {

std::string lastLoaderError() {
  const char* text = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  return text != nullptr ? text : "unknown error";
}

// The loader's message starts with the file that it could not use: the candidate itself, or one of its dependencies.
std::string explainFailure(const std::string& candidate, const std::string& message) {
  const bool blamesCandidate = message.starts_with(candidate + ": ");
  const std::string reason = blamesCandidate ? message.substr(candidate.size() + 2) : message;
  if (blamesCandidate && reason.ends_with(strerror(ENOENT))) {  // NOLINT(concurrency-mt-unsafe): a known code
    const bool exists = candidate.find('/') != std::string::npos && access(candidate.c_str(), F_OK) == 0;
    // The loader passes over a file for another processor as if it were not there.
    return exists ? fmt::format("{} does not load: it is built for another architecture", candidate) : std::string();
  }
  return fmt::format("{} does not load: {}", candidate, reason);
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
  for (const std::string& candidate : candidates) {
    if (candidate.empty()) continue;  // dlopen would answer with the main program
    search.handle = dlopen(candidate.c_str(), RTLD_LAZY);
    if (search.handle != nullptr) break;
    std::string cause = explainFailure(candidate, lastLoaderError());
    if (cause.empty()) {
      search.tried.push_back(candidate);
    } else if (search.cause.empty()) {
      search.cause = std::move(cause);
    }
  }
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
          fmt::format("Unable to find an entry point named '{}' in shared library '{}'.", name,
                      hasFile ? map->l_name : "the main program"),
          std::string(name)};
}

}  // namespace cilbridge::ffi
