#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace cilbridge::resolver {

// "10.0.12" or "10.0.0-rc.2". A prerelease comes before its release, and prereleases are ordered as text.
struct FrameworkVersion {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  bool isRelease = true;
  std::string prerelease;

  // The patch may be left out.
  static std::optional<FrameworkVersion> parse(std::string_view text);

  auto operator<=>(const FrameworkVersion&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

}  // namespace cilbridge::resolver
