#pragma once

#include <string>
#include <vector>

#include "registry-free-resolver/identity.h"
#include "registry-free-resolver/resolver.h"

// Tries files for a name. Each function completes the resolution and returns true, or adds why the files were refused.
namespace cilbridge::resolver {

constexpr std::string_view kNoSuchFile = "no such file";

bool takeFile(const std::string& path, const metadata::AssemblyName& wanted, KeyCheck keyCheck, Resolution& resolution);
bool takeFirst(const std::vector<std::string>& paths, const metadata::AssemblyName& wanted, Resolution& resolution);
// The lowest version that will do, and of those the first.
bool takeClosest(const std::vector<std::string>& paths, const metadata::AssemblyName& wanted, Resolution& resolution);

}  // namespace cilbridge::resolver
