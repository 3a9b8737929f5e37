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
