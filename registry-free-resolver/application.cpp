#include "registry-free-resolver/application.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/framework_version.h"

namespace cilbridge::resolver {
namespace {

void checkFrameworkVersion(const FrameworkReference& reference, const Framework& installed,
                           const std::string& configPath) {
  const std::optional<FrameworkVersion> wanted = FrameworkVersion::parse(reference.version);
  if (!wanted) {
    throw Error(ErrorKind::FileLoad, fmt::format("{}: \"{}\" is not a version", configPath, reference.version),
                configPath);
  }
  if (wanted <= FrameworkVersion::parse(installed.version)) return;
  throw Error(ErrorKind::NotSupported,
              fmt::format("{} asks for {} {}, but {} is version {}; the supported versions are {}.x, to which older "
                          "applications roll forward",
                          configPath, reference.name, reference.version, installed.directory, installed.version,
                          kSupportedMajorVersion),
              configPath);
}

std::vector<std::string> packageFoldersOf(const Application& application, const std::string& name) {
  std::vector<std::string> named = application.config.additionalProbingPaths;
  if (const auto development = findEntry(application.directory, name + ".runtimeconfig.dev.json")) {
    const std::vector<std::string> more = readRuntimeConfig(*development).additionalProbingPaths;
    named.insert(named.end(), more.begin(), more.end());
  }
  std::vector<std::string> folders = application.policy.privatePaths();
  if (auto usual = findEntry(application.directory, "packages")) folders.push_back(std::move(*usual));
  for (const std::string& folder : named) folders.push_back(locate(application.directory, folder));
  return folders;
}

std::string locateAsset(const Application& application, const Asset& asset) {
  std::string deployed = locate(application.directory, asset.path);
  if (asset.packagePath.empty() || isFile(deployed)) return deployed;
  for (const std::string& folder : application.packageFolders) {
    if (std::string path = locate(folder, asset.packagePath); isFile(path)) return path;
  }
  return deployed;
}

}  // namespace

Application Application::read(const std::string& path) {
  const std::optional<std::string> resolved = realPath(path);
  if (!resolved) throw Error(ErrorKind::FileNotFound, path + ": no such file", path);
  if (!isFile(*resolved)) throw Error(ErrorKind::FileLoad, path + ": not a file", path);

  Application application{*resolved, parentOf(*resolved)};
  const std::string name(stemOf(application.path));
  application.configPath = findEntry(application.directory, name + ".runtimeconfig.json").value_or("");
  application.depsPath = findEntry(application.directory, name + ".deps.json").value_or("");
  if (!application.configPath.empty()) application.config = readRuntimeConfig(application.configPath);
  if (!application.depsPath.empty()) application.dependencies = readDependencies(application.depsPath);
  if (const auto policy = findEntry(application.directory, std::string(fileNameOf(application.path)) + ".config")) {
    application.policy = BindingPolicy::read(*policy);
  }
  application.packageFolders = packageFoldersOf(application, name);
  Dependencies& listed = application.dependencies;
  for (std::vector<Asset>* assets : {&listed.assemblies, &listed.nativeLibraries, &listed.satellites}) {
    for (Asset& asset : *assets) asset.path = locateAsset(application, asset);
  }
  return application;
}

std::vector<Framework> Application::selectFrameworks(const FrameworkSearch& search) const {
  std::vector<Framework> frameworks = {findFramework(search)};
  for (const FrameworkReference& reference : config.frameworks) {
    auto framework = std::find_if(frameworks.begin(), frameworks.end(),
                                  [&](const Framework& each) { return equalsIgnoringCase(each.name, reference.name); });
    if (framework == frameworks.end()) {
      framework = frameworks.insert(frameworks.end() - 1, findFrameworkBeside(frameworks.back(), reference.name));
    }
    checkFrameworkVersion(reference, *framework, configPath);
  }
  return frameworks;
}

}  // namespace cilbridge::resolver
