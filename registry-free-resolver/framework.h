#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cilbridge::resolver {

constexpr std::string_view kCoreFrameworkName = "Microsoft.NETCore.App";
constexpr std::string_view kCoreLibFileName = "System.Private.CoreLib.dll";
// The runtime mirrors CoreLib's private layouts and entry points, which change with each major version.
constexpr unsigned kSupportedMajorVersion = 10;

// An installed shared framework.
struct Framework {
  std::string name;       // "Microsoft.NETCore.App"
  std::string version;    // "10.0.12"
  std::string directory;  // absolute, with no trailing slash
};

// Where to look, in order. A root is a folder that holds shared/Microsoft.NETCore.App/VERSION.
struct FrameworkSearch {
  std::string explicitPath;  // --framework: a root, or a version's own folder. If set, nothing else is tried
  std::string dotnetRoot;    // DOTNET_ROOT
  std::string searchPath;    // PATH, for the root that `dotnet` is in
  std::vector<std::string> installRoots;
  std::string fallbackRoot;  // where set-up put a copy

  // Fills the rest from the environment and the usual install folders.
  static FrameworkSearch fromEnvironment(std::string explicitPath = {}, std::string fallbackRoot = {});
};

// The newest supported Microsoft.NETCore.App in the first place that has one.
// Throws FileNotFound, or NotSupported if there are only other versions; both list the places tried.
Framework findFramework(const FrameworkSearch& search);

// Another framework, such as Microsoft.AspNetCore.App, of the same installation as `core`. Throws likewise.
Framework findFrameworkBeside(const Framework& core, std::string_view name);

}  // namespace cilbridge::resolver
