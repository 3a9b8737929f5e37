#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "findings/inputs.h"
#include "metadata/assembly_name.h"
#include "registry-free-resolver/resolver.h"

namespace cilbridge::findings {

// Finds what checked assemblies refer to, by simple name: a checker has no use for the runtime's version rules.
class References {
 public:
  struct File {
    const Folder* folder;
    std::string name;
  };

  // `paths` are files, folders and packages. Throws Error if one cannot be read, or no framework is installed.
  References(const std::vector<std::string>& paths, const resolver::ResolverOptions& options);

  resolver::Resolver& resolver() { return resolver_; }

  // Among the given paths, then beside the assembly that asks, then in the installed frameworks.
  std::optional<File> find(const std::string& simpleName, const Folder& home) const;
  std::optional<File> findInstalled(const std::string& simpleName) const;
  // Null if it cannot be read. It lives as long as this object.
  const metadata::Image* imageOf(const File& file);

 private:
  std::vector<InputGroup> given_;
  std::map<std::string, File> givenByStem_;
  resolver::Resolver resolver_;
  std::vector<Folder> installed_;
  std::map<std::string, std::unique_ptr<metadata::Image>> images_;  // by path
};

}  // namespace cilbridge::findings
