#pragma once

#include <string>
#include <vector>

#include "registry-free-resolver/binding_policy.h"
#include "registry-free-resolver/framework.h"
#include "registry-free-resolver/manifests.h"

namespace cilbridge::resolver {

// A main assembly or component, and what the files beside it say. All of it is empty if there is no application.
struct Application {
  std::string path;
  std::string directory;
  std::string configPath;  // empty if there is no such file
  std::string depsPath;    // likewise
  RuntimeConfig config;
  Dependencies dependencies;  // with absolute paths: to the deployed copy, or failing that into a package folder
  BindingPolicy policy;
  std::vector<std::string> packageFolders;

  // Throws FileNotFound, or FileLoad for a malformed manifest.
  static Application read(const std::string& path);

  // The installed frameworks that it runs on, with the core last. It rolls forward to them from any older version.
  // Throws NotSupported if it needs a newer one.
  std::vector<Framework> selectFrameworks(const FrameworkSearch& search) const;
};

}  // namespace cilbridge::resolver
