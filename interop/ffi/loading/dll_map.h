#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cilbridge::ffi {

struct ImportName {
  std::string library;
  std::string symbol;
};

// Mono's <dllmap> and <dllentry> elements, less those for other platforms.
class DllMap {
 public:
  // Adds the rules of `assemblyPath` + ".config", if there is such a file. Later rules win. Throws DllNotFound with the
  // file and line if it is malformed.
  void addConfigOf(std::string_view assemblyPath);

  [[nodiscard]] ImportName apply(const ImportName& declared) const;

 private:
  struct Rule {
    ImportName from;  // a library that starts with "i:" matches in any case; no symbol means all of them
    ImportName to;    // an empty part stays as it is
  };

  std::vector<Rule> rules_;
};

}  // namespace cilbridge::ffi
