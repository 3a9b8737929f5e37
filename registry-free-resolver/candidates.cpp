#include "registry-free-resolver/candidates.h"

#include <algorithm>

namespace cilbridge::resolver {

bool takeFile(const std::string& path, const metadata::AssemblyName& wanted, KeyCheck keyCheck,
              Resolution& resolution) {
  std::string refusal;
  try {
    std::unique_ptr<metadata::Image> image = metadata::Image::open(path);
    refusal = mismatchOf(metadata::AssemblyName::ofAssembly(*image), wanted, keyCheck);
    if (refusal.empty()) {
      resolution.path = path;
      resolution.image = std::move(image);
      return true;
    }
  } catch (const Error& error) {
    refusal = error.kind() == ErrorKind::FileNotFound ? kNoSuchFile : error.what();
    if (refusal.starts_with(path + ": ")) refusal.erase(0, (path + ": ").size());
    if (error.kind() != ErrorKind::FileNotFound) resolution.failureKind = error.kind();
  }
  resolution.addAttempt({path, std::move(refusal)});
  return false;
}

bool takeFirst(const std::vector<std::string>& paths, const metadata::AssemblyName& wanted, Resolution& resolution) {
  return std::any_of(paths.begin(), paths.end(),
                     [&](const std::string& path) { return takeFile(path, wanted, KeyCheck::Made, resolution); });
}

bool takeClosest(const std::vector<std::string>& paths, const metadata::AssemblyName& wanted, Resolution& resolution) {
  std::unique_ptr<metadata::Image> closest;
  for (const std::string& path : paths) {
    if (!takeFile(path, wanted, KeyCheck::Made, resolution)) continue;
    if (!closest || resolution.image->assembly().version < closest->assembly().version) closest.swap(resolution.image);
  }
  if (!closest) return false;
  resolution.path = closest->path();
  resolution.image = std::move(closest);
  return true;
}

}  // namespace cilbridge::resolver
