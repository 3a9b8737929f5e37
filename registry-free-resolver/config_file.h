#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cilbridge::resolver {

constexpr size_t kMaxConfigFileSize = size_t{16} << 20;
constexpr size_t kMaxConfigDepth = 64;

// An element of an XML file such as App.dll.config, without its text.
struct ConfigElement {
  std::string name;  // without any prefix
  std::vector<std::pair<std::string, std::string>> attributes;
  std::vector<ConfigElement> children;
  size_t line = 0;

  std::string attribute(std::string_view key) const;  // empty if it is absent
  // At any depth, in the file's order.
  std::vector<const ConfigElement*> descendantsNamed(std::string_view wanted) const;
};

// The result stands for the document, so the root element is its child; a blank file has none.
// Throws FileLoad, with the file and line, if it is malformed or past a limit.
ConfigElement readConfigFile(const std::string& path);

}  // namespace cilbridge::resolver
