#pragma once

#include <string>
#include <vector>

namespace cilbridge::resolver {

// What a component brings with it, by its deps.json or else by its folder. The frameworks are no part of it.
struct ComponentPaths {
  std::vector<std::string> assemblies;  // with its own
  std::vector<std::string> nativeDirectories;
  std::vector<std::string> resourceRoots;  // each holds a folder for each culture

  // Throws FileNotFound, or FileLoad for a malformed manifest. Files that are listed but absent are left out.
  static ComponentPaths read(const std::string& mainAssembly);
};

}  // namespace cilbridge::resolver
