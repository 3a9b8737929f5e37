#include "registry-free-resolver/assembly_catalog.h"

#include "metadata/error.h"
#include "metadata/image.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::resolver {
namespace {

std::string catalogKey(std::string_view path) { return toLowerAscii(stemOf(path)); }

// A file that is not an assembly loses to any that is.
std::optional<metadata::Version> assemblyVersionOf(const std::string& path) {
  try {
    return metadata::Image::open(path)->assembly().version;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void AssemblyCatalog::addFramework(const Framework& framework) {
  unreadFrameworkManifests_[framework.directory] = joinPath(framework.directory, framework.name + ".deps.json");
  addFiles(framework.directory, true);
}

void AssemblyCatalog::addFolder(const std::string& directory) { addFiles(directory, false); }

void AssemblyCatalog::addFiles(const std::string& directory, bool isFramework) {
  const std::vector<std::string> names = listDirectory(directory);
  for (const std::string& name : names) {
    if (hasExtension(name, ".dll")) offer({joinPath(directory, name), isFramework});
  }
  // App.exe beside App.dll is only its launcher.
  for (const std::string& name : names) {
    if (hasExtension(name, ".exe"))
      entries_.try_emplace(catalogKey(name), Entry{joinPath(directory, name), isFramework});
  }
}

void AssemblyCatalog::addAssets(const std::vector<Asset>& assets) {
  for (const Asset& asset : assets) offer({asset.path, false, asset.fileVersion});
}

void AssemblyCatalog::force(const std::string& path) { entries_[catalogKey(path)] = {path}; }

void AssemblyCatalog::offer(Entry candidate) {
  Entry& incumbent = entries_[catalogKey(candidate.path)];
  if (incumbent.path.empty() || isNewer(candidate, incumbent)) std::swap(incumbent, candidate);
  if (!candidate.path.empty() && candidate.path != incumbent.path) incumbent.passedOver = std::move(candidate.path);
}

// As under dotnet: the higher assembly version, then the higher file version, and on a tie the framework's.
bool AssemblyCatalog::isNewer(const Entry& candidate, const Entry& incumbent) {
  // CoreLib has to match the native libraries beside it.
  if (fileNameOf(incumbent.path) == kCoreLibFileName) return false;
  const auto candidateVersion = assemblyVersionOf(candidate.path);
  const auto incumbentVersion = assemblyVersionOf(incumbent.path);
  if (candidateVersion != incumbentVersion) return candidateVersion > incumbentVersion;
  if (candidate.fileVersion == metadata::Version()) return false;
  loadFileVersions(parentOf(incumbent.path));
  if (incumbent.isFramework && incumbent.fileVersion == metadata::Version()) return false;
  return candidate.fileVersion > incumbent.fileVersion;
}

void AssemblyCatalog::loadFileVersions(const std::string& frameworkDirectory) {
  const auto manifest = unreadFrameworkManifests_.extract(frameworkDirectory);
  if (manifest.empty() || !isFile(manifest.mapped())) return;
  for (const Asset& asset : readDependencies(manifest.mapped()).assemblies) {
    const auto entry = entries_.find(catalogKey(asset.path));
    if (entry != entries_.end() && parentOf(entry->second.path) == frameworkDirectory) {
      entry->second.fileVersion = asset.fileVersion;
    }
  }
}

const AssemblyCatalog::Entry* AssemblyCatalog::find(std::string_view name) const {
  const auto entry = entries_.find(toLowerAscii(name));
  return entry != entries_.end() ? &entry->second : nullptr;
}

std::vector<std::string> AssemblyCatalog::paths() const {
  std::vector<std::string> result;
  result.reserve(entries_.size());
  for (const auto& entry : entries_) result.push_back(entry.second.path);
  return result;
}

}  // namespace cilbridge::resolver
