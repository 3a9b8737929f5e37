#include "registry-free-resolver/package_folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "metadata/text.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/framework.h"
#include "registry-free-resolver/framework_version.h"

namespace cilbridge::resolver {
namespace {

enum class TargetFamily : uint8_t { NetFramework, NetStandard, NetCore };  // the best is last

using TargetRank = std::pair<TargetFamily, FrameworkVersion>;

// Nothing for a target that does not run here, such as net8.0-windows or a newer .NET.
std::optional<TargetRank> rankOfTarget(const std::string& folderName) {
  const std::string moniker = toLowerAscii(folderName);
  const size_t digits = moniker.find_first_of("0123456789");
  if (digits == std::string::npos || moniker.find('-') != std::string::npos) return std::nullopt;
  const std::string family = moniker.substr(0, digits);
  std::string number = moniker.substr(digits);
  const bool isNetFramework = family == "net" && number.find('.') == std::string::npos;
  if (isNetFramework) number = fmt::format("{}.{:0<2}", number[0], number.substr(1));  // net472 is 4.72, net48 4.80

  const std::optional<FrameworkVersion> version = FrameworkVersion::parse(number);
  if (!version || version->major > kSupportedMajorVersion) return std::nullopt;
  if (isNetFramework) return TargetRank{TargetFamily::NetFramework, *version};
  if (family == "netstandard") return TargetRank{TargetFamily::NetStandard, *version};
  if (family == "net" || family == "netcoreapp") return TargetRank{TargetFamily::NetCore, *version};
  return std::nullopt;
}

std::optional<std::string> findForBestTarget(const std::string& lib, const std::string& fileName) {
  std::optional<std::string> best = findEntry(lib, fileName);
  std::optional<TargetRank> bestRank;
  for (const std::string& target : listDirectory(lib)) {
    const std::optional<TargetRank> rank = rankOfTarget(target);
    if (rank <= bestRank) continue;
    if (std::optional<std::string> file = findEntry(joinPath(lib, target), fileName)) {
      best = std::move(file);
      bestRank = rank;
    }
  }
  return best;
}

std::optional<std::string> findInPackage(const std::string& package, const std::string& fileName) {
  for (const std::string_view rid : kCompatibleRids) {
    if (auto file = findForBestTarget(locate(package, fmt::format("runtimes/{}/lib", rid)), fileName)) return file;
  }
  return findForBestTarget(locate(package, "lib"), fileName);
}

struct PackageVersion {
  FrameworkVersion version;
  std::string directory;
};

std::vector<PackageVersion> versionsOfPackage(const std::string& root, const std::string& id) {
  std::vector<PackageVersion> versions;
  const auto add = [&](std::string_view versionText, const std::string& directory) {
    if (const auto version = FrameworkVersion::parse(versionText)) versions.push_back({*version, directory});
  };
  for (const std::string& entry : listDirectory(root)) {
    const std::string path = joinPath(root, entry);
    if (equalsIgnoringCase(entry, id)) {
      for (const std::string& version : listDirectory(path)) add(version, joinPath(path, version));
    } else if (equalsIgnoringCase(entry.substr(0, id.size() + 1), id + '.')) {
      add(entry.substr(id.size() + 1), path);
    }
  }
  std::sort(versions.begin(), versions.end(), [](const PackageVersion& a, const PackageVersion& b) {
    return std::tie(a.version.isRelease, a.version, a.directory) >
           std::tie(b.version.isRelease, b.version, b.directory);
  });
  return versions;
}

}  // namespace

std::vector<std::string> findInPackages(const std::string& root, const std::string& name) {
  std::vector<std::string> files;
  for (const PackageVersion& package : versionsOfPackage(root, name)) {
    if (auto file = findInPackage(package.directory, name + ".dll")) files.push_back(std::move(*file));
  }
  return files;
}

std::vector<std::string> nativeDirectoriesOfPackage(std::string_view assemblyDirectory) {
  const std::string lib = parentOf(assemblyDirectory);
  if (!equalsIgnoringCase(fileNameOf(lib), "lib") || !rankOfTarget(std::string(fileNameOf(assemblyDirectory)))) {
    return {};
  }
  const std::string above = parentOf(parentOf(lib));
  const std::string runtimes = fileNameOf(above) == "runtimes" ? above : joinPath(parentOf(lib), "runtimes");
  std::vector<std::string> directories;
  for (const std::string_view rid : kCompatibleRids) {
    if (auto native = findEntry(joinPath(runtimes, rid), "native")) directories.push_back(std::move(*native));
  }
  return directories;
}

}  // namespace cilbridge::resolver
