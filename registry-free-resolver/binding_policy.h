#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metadata/assembly_name.h"

namespace cilbridge::resolver {

// The <assemblyBinding> elements of App.dll.config.
class BindingPolicy {
 public:
  // A file that is malformed gives no rules, and a fault with its name and line.
  static BindingPolicy read(const std::string& path);

  const std::string& path() const { return path_; }  // empty if there is no such file
  const std::string& fault() const { return fault_; }
  // From <probing privatePath>. Absolute.
  const std::vector<std::string>& privatePaths() const { return privatePaths_; }
  // By the first <bindingRedirect> that covers the name.
  std::optional<metadata::Version> redirect(const metadata::AssemblyName& wanted) const;
  // The files that <codeBase> elements give for the name and its version.
  std::vector<std::string> codeBases(const metadata::AssemblyName& wanted) const;

 private:
  class Reader;

  struct Identity {
    std::string name;
    std::string culture;
    std::string publicKeyToken;  // empty matches any

    bool matches(const metadata::AssemblyName& wanted) const;
  };

  struct Redirect {
    Identity identity;
    metadata::Version lowest;
    metadata::Version highest;
    metadata::Version target;
  };

  struct CodeBase {
    Identity identity;
    std::optional<metadata::Version> version;
    std::string path;
  };

  std::string path_;
  std::string fault_;
  std::vector<std::string> privatePaths_;
  std::vector<Redirect> redirects_;
  std::vector<CodeBase> codeBases_;
};

}  // namespace cilbridge::resolver
