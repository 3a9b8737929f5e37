#include "registry-free-resolver/component_paths.h"

#include <algorithm>

#include "registry-free-resolver/application.h"
#include "registry-free-resolver/assembly_catalog.h"
#include "registry-free-resolver/directory.h"

namespace cilbridge::resolver {
namespace {

// The folders that lie `levels` above the assets, each once.
std::vector<std::string> foldersAbove(const std::vector<Asset>& assets, int levels) {
  std::vector<std::string> folders;
  for (const Asset& asset : assets) {
    std::string path = asset.path;
    if (!isFile(path)) continue;
    for (int level = 0; level < levels; ++level) path = parentOf(path);
    if (std::find(folders.begin(), folders.end(), path) == folders.end()) folders.push_back(std::move(path));
  }
  return folders;
}

}  // namespace

ComponentPaths ComponentPaths::read(const std::string& mainAssembly) {
  const Application component = Application::read(mainAssembly);
  const std::string& directory = component.directory;
  AssemblyCatalog catalog;
  ComponentPaths paths;
  if (component.depsPath.empty()) {
    catalog.addFolder(directory);
    paths.nativeDirectories = paths.resourceRoots = {directory};
  } else {
    catalog.addAssets(component.dependencies.assemblies);
    paths.nativeDirectories = foldersAbove(component.dependencies.nativeLibraries, 1);
    paths.resourceRoots = foldersAbove(component.dependencies.satellites, 2);
  }
  catalog.force(component.path);
  paths.assemblies = catalog.paths();
  std::erase_if(paths.assemblies, [](const std::string& path) { return !isFile(path); });
  return paths;
}

}  // namespace cilbridge::resolver
