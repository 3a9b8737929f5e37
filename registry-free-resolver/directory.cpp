#include "registry-free-resolver/directory.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

#include "metadata/text.h"

namespace cilbridge::resolver {

std::vector<std::string> listDirectory(const std::string& directory) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(directory.c_str()), ::closedir);
  if (!stream) return names;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<std::string> findEntry(const std::string& directory, std::string_view name) {
  const std::vector<std::string> names = listDirectory(directory);
  auto match = std::find(names.begin(), names.end(), name);
  if (match == names.end()) {
    match = std::find_if(names.begin(), names.end(),
                         [name](const std::string& each) { return equalsIgnoringCase(each, name); });
  }
  return match == names.end() ? std::nullopt : std::optional(joinPath(directory, *match));
}

std::string locate(const std::string& directory, std::string_view path) {
  std::string result = path.starts_with('/') ? "/" : directory;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find_first_of("/\\"));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part.empty() || part == ".") continue;
    const std::string exact = joinPath(result, part);
    result = ::access(exact.c_str(), F_OK) == 0 ? exact : findEntry(result, part).value_or(exact);
  }
  return result;
}

std::optional<std::string> realPath(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (::realpath(path.c_str(), resolved.data()) == nullptr) return std::nullopt;
  return resolved.data();
}

bool isFile(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

std::string joinPath(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (!path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string parentOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string_view fileNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view stemOf(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  return name.substr(0, name.rfind('.'));
}

bool hasExtension(std::string_view name, std::string_view extension) {
  return name.size() > extension.size() && equalsIgnoringCase(name.substr(name.size() - extension.size()), extension);
}

}  // namespace cilbridge::resolver
