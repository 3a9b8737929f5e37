#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "registry-free-resolver/framework.h"
#include "registry-free-resolver/manifests.h"

namespace cilbridge::resolver {

// The one file that stands for each simple name: what .NET calls the trusted platform assemblies.
// Add the frameworks first, from the core upwards, then the application.
class AssemblyCatalog {
 public:
  struct Entry {
    std::string path;
    bool isFramework = false;
    metadata::Version fileVersion;  // zero if it is not known yet
    std::string passedOver;         // another file of this name, which was no newer
  };

  void addFramework(const Framework& framework);
  // For an application without a deps.json.
  void addFolder(const std::string& directory);
  void addAssets(const std::vector<Asset>& assets);
  // Wins whatever its version.
  void force(const std::string& path);

  // Null if there is none. Case is ignored.
  const Entry* find(std::string_view name) const;
  std::vector<std::string> paths() const;

 private:
  void addFiles(const std::string& directory, bool isFramework);
  void offer(Entry candidate);
  bool isNewer(const Entry& candidate, const Entry& incumbent);
  void loadFileVersions(const std::string& frameworkDirectory);

  std::map<std::string, Entry> entries_;
  // By folder. They are large, so they are read only to break a tie.
  std::map<std::string, std::string> unreadFrameworkManifests_;
};

}  // namespace cilbridge::resolver
