#pragma once

#include <cstdint>
#include <unordered_set>

#include "metadata/image.h"

namespace cilbridge::checker {

// What [SupportedOSPlatform] and [UnsupportedOSPlatform] say about the imports of one image.
class PlatformMarks {
 public:
  explicit PlatformMarks(const metadata::Image& image);

  // By a mark on the import or on anything around it.
  [[nodiscard]] bool excludesLinux(metadata::Token import) const;

 private:
  void addLocalFunctionsOf(metadata::Token method);

  const metadata::Image& image_;
  std::unordered_set<uint32_t> excludedLocalFunctions_;  // their tokens
};

}  // namespace cilbridge::checker
