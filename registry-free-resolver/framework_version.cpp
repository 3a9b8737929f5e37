#include "registry-free-resolver/framework_version.h"

#include "metadata/assembly_name.h"

namespace cilbridge::resolver {

std::optional<FrameworkVersion> FrameworkVersion::parse(std::string_view text) {
  text = text.substr(0, text.find('+'));  // build metadata has no order
  const size_t dash = text.find('-');
  const std::optional<metadata::Version> numbers = metadata::parseVersion(text.substr(0, dash));
  if (!numbers) return std::nullopt;
  const bool isRelease = dash == std::string_view::npos;
  const unsigned patch = numbers->build == metadata::Version::kUnspecified ? 0 : numbers->build;
  return FrameworkVersion{numbers->major, numbers->minor, patch, isRelease,
                          std::string(isRelease ? "" : text.substr(dash + 1))};
}

}  // namespace cilbridge::resolver
