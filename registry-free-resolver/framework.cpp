#include "registry-free-resolver/framework.h"

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/framework_version.h"

namespace cilbridge::resolver {
namespace {

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Microsoft's and the distributions' packages record their root in this file.
std::string recordedInstallRoot() {
  std::string root;
  std::getline(std::ifstream("/etc/dotnet/install_location"), root);
  return root;
}

// Tries places for one framework, and remembers why each did not serve.
class FrameworkFinder {
 public:
  explicit FrameworkFinder(std::string_view name) : name_(name) {}

  std::optional<Framework> inRoot(const std::string& root, std::string_view source) {
    if (root.empty()) return std::nullopt;
    return amongVersions(joinPath(root, "shared/" + name_), source);
  }

  std::optional<Framework> onSearchPath(const std::string& searchPath) {
    std::istringstream entries(searchPath);
    for (std::string entry; std::getline(entries, entry, ':');) {
      // A relative entry would let the current directory choose the class library.
      if (!entry.starts_with('/')) continue;
      const std::optional<std::string> program = realPath(joinPath(entry, "dotnet"));
      if (!program || !isFile(*program)) continue;
      if (auto framework = inRoot(parentOf(*program), "dotnet on PATH")) return framework;
    }
    return std::nullopt;
  }

  std::optional<Framework> atExplicitPath(const std::string& path) {
    constexpr std::string_view kSource = "--framework";
    const std::optional<std::string> directory = realPath(path);
    if (!directory) return refuse(path, kSource, "no such folder");
    if (fileNameOf(*directory) == name_) return amongVersions(*directory, kSource);
    if (!isFile(joinPath(*directory, kCoreLibFileName))) return inRoot(*directory, kSource);

    // The folder may have any name, so ask CoreLib.
    const metadata::Version coreLib = metadata::Image::open(joinPath(*directory, kCoreLibFileName))->assembly().version;
    std::string version(fileNameOf(*directory));
    const std::optional<FrameworkVersion> named = FrameworkVersion::parse(version);
    if (!named || named->major != coreLib.major)
      version = fmt::format("{}.{}.{}", coreLib.major, coreLib.minor, coreLib.build);
    if (coreLib.major == kSupportedMajorVersion) return Framework{name_, version, *directory};
    sawUnsupported_ = true;
    return refuse(*directory, kSource, "it is version " + version);
  }

  std::optional<Framework> amongVersions(const std::string& parent, std::string_view source) {
    std::optional<FrameworkVersion> newest;
    std::string newestName;
    std::string refused;
    for (const std::string& entry : listDirectory(parent)) {
      const std::optional<FrameworkVersion> version = FrameworkVersion::parse(entry);
      if (!version) continue;
      const bool isSupported = version->major == kSupportedMajorVersion;
      if (!isSupported || !isComplete(joinPath(parent, entry))) {
        sawUnsupported_ |= !isSupported;
        refused +=
            fmt::format("{}{} is {}", refused.empty() ? "" : ", ", entry, isSupported ? "incomplete" : "not supported");
      } else if (!newest || *version > *newest) {
        newest = version;
        newestName = entry;
      }
    }
    if (!newest) return refuse(parent, source, refused.empty() ? "not there" : refused);
    return Framework{name_, newestName, joinPath(realPath(parent).value_or(parent), newestName)};
  }

  [[noreturn]] void giveUp() const {
    throw Error(sawUnsupported_ ? ErrorKind::NotSupported : ErrorKind::FileNotFound,
                fmt::format("cannot find a supported {}: the supported versions are {}.x. Install one, or name its "
                            "folder with --framework or DOTNET_ROOT.{}",
                            name_, kSupportedMajorVersion, attempts_),
                name_);
  }

 private:
  // Uninstalling a version can leave its empty folder behind.
  bool isComplete(const std::string& directory) const {
    return isFile(
        joinPath(directory, name_ == kCoreFrameworkName ? std::string(kCoreLibFileName) : name_ + ".deps.json"));
  }

  std::nullopt_t refuse(std::string_view path, std::string_view source, std::string_view reason) {
    attempts_ += fmt::format("\n  {} ({}): {}", path, source, reason);
    return std::nullopt;
  }

  std::string name_;
  std::string attempts_;
  bool sawUnsupported_ = false;
};

std::optional<Framework> searchInOrder(FrameworkFinder& finder, const FrameworkSearch& search) {
  if (!search.explicitPath.empty()) return finder.atExplicitPath(search.explicitPath);
  if (auto framework = finder.inRoot(search.dotnetRoot, "DOTNET_ROOT")) return framework;
  if (auto framework = finder.onSearchPath(search.searchPath)) return framework;
  for (const std::string& root : search.installRoots) {
    if (auto framework = finder.inRoot(root, "usual install folder")) return framework;
  }
  return finder.inRoot(search.fallbackRoot, "the copy made by set-up");
}

}  // namespace

FrameworkSearch FrameworkSearch::fromEnvironment(std::string explicitPath, std::string fallbackRoot) {
  FrameworkSearch search;
  search.explicitPath = std::move(explicitPath);
  search.dotnetRoot = environmentVariable("DOTNET_ROOT");
  search.searchPath = environmentVariable("PATH");
  search.installRoots = {recordedInstallRoot(), "/usr/share/dotnet",       "/usr/lib/dotnet",
                         "/usr/lib64/dotnet",   "/usr/local/share/dotnet", "/opt/dotnet"};
  const std::string home = environmentVariable("HOME");
  if (!home.empty()) search.installRoots.push_back(joinPath(home, ".dotnet"));
  search.fallbackRoot = std::move(fallbackRoot);
  return search;
}

Framework findFramework(const FrameworkSearch& search) {
  FrameworkFinder finder(kCoreFrameworkName);
  if (auto framework = searchInOrder(finder, search)) return *framework;
  finder.giveUp();
}

Framework findFrameworkBeside(const Framework& core, std::string_view name) {
  const std::string shared = parentOf(parentOf(core.directory));
  const std::optional<std::string> parent = findEntry(shared, name);
  if (!parent) {
    throw Error(ErrorKind::FileNotFound,
                fmt::format("the framework {} {}.x is not installed in {}", name, kSupportedMajorVersion, shared),
                std::string(name));
  }
  FrameworkFinder finder(fileNameOf(*parent));
  if (auto framework = finder.amongVersions(*parent, "beside the core framework")) return *framework;
  finder.giveUp();
}

}  // namespace cilbridge::resolver
