#pragma once

#include <string>
#include <utility>
#include <vector>

#include "metadata/rows.h"

// The two JSON files that the SDK writes beside an application. A byte order mark, comments and trailing commas are
// accepted. A file that is malformed otherwise throws FileLoad, with its name.
namespace cilbridge::resolver {

struct FrameworkReference {
  std::string name;
  std::string version;
};

// App.runtimeconfig.json.
struct RuntimeConfig {
  std::vector<FrameworkReference> frameworks;
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> additionalProbingPaths;
};

struct Asset {
  std::string path;  // where it is deployed, relative to the application's folder
  metadata::Version fileVersion;
  std::string packagePath;  // where it lies in a folder of packages; empty if it comes from no package
};

// What App.deps.json lists for this platform.
struct Dependencies {
  std::vector<Asset> assemblies;
  std::vector<Asset> nativeLibraries;
  std::vector<Asset> satellites;
};

RuntimeConfig readRuntimeConfig(const std::string& path);
Dependencies readDependencies(const std::string& path);

}  // namespace cilbridge::resolver
