#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

// Folders of unpacked NuGet packages, as ID/VERSION/ or as ID.VERSION/, in any letter case.
namespace cilbridge::resolver {

// The runtime identifiers whose assets run here, best first.
constexpr std::array<std::string_view, 5> kCompatibleRids = {"linux-x64", "linux", "unix-x64", "unix", "any"};

// NAME.dll in each version of the package NAME, for the target framework that suits this runtime best.
// Releases come before prereleases, and the newest first.
std::vector<std::string> findInPackages(const std::string& root, const std::string& name);

// The folders of native libraries in the package whose assemblies lie in `assemblyDirectory`. Empty if it is not one.
std::vector<std::string> nativeDirectoriesOfPackage(std::string_view assemblyDirectory);

}  // namespace cilbridge::resolver
