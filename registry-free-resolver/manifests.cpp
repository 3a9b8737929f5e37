#include "registry-free-resolver/manifests.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/text.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/json_text.h"
#include "registry-free-resolver/package_folders.h"

namespace cilbridge::resolver {
namespace {

using Json = nlohmann::json;

// NuGet's way to say that a package has nothing for a platform.
constexpr std::string_view kPlaceholderAsset = "_._";

// A parsed file, with member access that names the file when a value has the wrong type.
class JsonFile {
 public:
  explicit JsonFile(const std::string& path) : path_(path) {
    try {
      root_ = Json::parse(readJsonText(path), nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
      // The message starts with an identifier in brackets, which tells a user nothing.
      const std::string_view message = error.what();
      reject(fmt::format("not valid JSON:{}", message.substr(message.find(']') + 1)));
    }
  }

  const Json& root() const { return root_; }

  // A member that is absent reads as empty.
  const Json& object(const Json& parent, const std::string& key) const { return member(parent, key, emptyObject_); }
  const Json& array(const Json& parent, const std::string& key) const { return member(parent, key, emptyArray_); }
  std::string text(const Json& parent, const std::string& key) const {
    return member(parent, key, emptyText_).get<std::string>();
  }

  [[noreturn]] void reject(std::string_view cause) const {
    throw Error(ErrorKind::FileLoad, fmt::format("{}: {}", path_, cause), path_);
  }

 private:
  const Json& member(const Json& parent, const std::string& key, const Json& empty) const {
    if (!parent.is_object())
      reject(fmt::format("expected an object that may hold \"{}\", found {}", key, parent.type_name()));
    const auto found = parent.find(key);
    if (found == parent.end() || found->is_null()) return empty;
    if (found->type() != empty.type()) {
      reject(fmt::format("\"{}\" has type {}, not {}", key, found->type_name(), empty.type_name()));
    }
    return *found;
  }

  std::string path_;
  Json root_;
  Json emptyObject_ = Json::object();
  Json emptyArray_ = Json::array();
  Json emptyText_ = "";
};

FrameworkReference readFrameworkReference(const JsonFile& file, const Json& entry) {
  FrameworkReference reference{file.text(entry, "name"), file.text(entry, "version")};
  if (reference.name.empty() || reference.version.empty()) file.reject("a framework lacks its \"name\" or \"version\"");
  return reference;
}

std::string withForwardSlashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

// Reads the assets of one library of a deps.json.
class LibraryReader {
 public:
  LibraryReader(const JsonFile& file, const Json& library, std::string package)
      : file_(file), library_(library), package_(std::move(package)) {}

  // `type` is "runtime" or "native". Assets for a runtime identifier replace the portable ones, and keep their
  // folders when deployed.
  void addCode(const std::string& type, std::vector<Asset>& assets) const {
    for (const std::string_view rid : kCompatibleRids) {
      if (addForRid(type, rid, assets)) return;
    }
    for (const auto& entry : file_.object(library_, type).items()) {
      add(std::string(fileNameOf(withForwardSlashes(entry.key()))), entry.key(), entry.value(), assets);
    }
  }

  void addSatellites(std::vector<Asset>& assets) const {
    for (const auto& entry : file_.object(library_, "resources").items()) {
      const std::string path = withForwardSlashes(entry.key());
      add(joinPath(fileNameOf(parentOf(path)), fileNameOf(path)), path, entry.value(), assets);
    }
  }

 private:
  bool addForRid(const std::string& type, std::string_view rid, std::vector<Asset>& assets) const {
    bool found = false;
    for (const auto& entry : file_.object(library_, "runtimeTargets").items()) {
      if (file_.text(entry.value(), "rid") != rid || !equalsIgnoringCase(file_.text(entry.value(), "assetType"), type))
        continue;
      add(withForwardSlashes(entry.key()), entry.key(), entry.value(), assets);
      found = true;
    }
    return found;
  }

  void add(const std::string& usualPath, const std::string& pathInPackage, const Json& properties,
           std::vector<Asset>& assets) const {
    if (fileNameOf(usualPath) == kPlaceholderAsset) return;
    const std::string localPath = withForwardSlashes(file_.text(properties, "localPath"));
    assets.push_back({localPath.empty() ? usualPath : localPath,
                      metadata::parseVersion(file_.text(properties, "fileVersion")).value_or(metadata::Version()),
                      package_.empty() ? "" : joinPath(package_, pathInPackage)});
  }

  const JsonFile& file_;
  const Json& library_;
  std::string package_;  // ID/VERSION
};

const Json& runtimeTargetOf(const JsonFile& file) {
  const Json& targets = file.object(file.root(), "targets");
  const auto target = file.root().find("runtimeTarget");
  if (target == file.root().end()) file.reject("it has no \"runtimeTarget\"");
  const std::string name = target->is_string() ? target->get<std::string>() : file.text(*target, "name");
  if (!targets.contains(name)) file.reject(fmt::format("\"targets\" lacks the runtime target \"{}\"", name));
  return file.object(targets, name);
}

}  // namespace

RuntimeConfig readRuntimeConfig(const std::string& path) {
  const JsonFile file(path);
  const Json& options = file.object(file.root(), "runtimeOptions");
  RuntimeConfig config;
  if (const Json& framework = file.object(options, "framework"); !framework.empty()) {
    config.frameworks.push_back(readFrameworkReference(file, framework));
  }
  for (const Json& framework : file.array(options, "frameworks")) {
    config.frameworks.push_back(readFrameworkReference(file, framework));
  }
  // A self-contained application runs on the installed frameworks, of whatever patch, and not on the copies it
  // includes.
  for (const Json& framework : file.array(options, "includedFrameworks")) {
    FrameworkReference reference = readFrameworkReference(file, framework);
    reference.version = reference.version.substr(0, reference.version.find('.')) + ".0.0";
    config.frameworks.push_back(std::move(reference));
  }
  for (const auto& entry : file.object(options, "configProperties").items()) {
    config.properties.emplace_back(entry.key(),
                                   entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump());
  }
  for (const Json& folder : file.array(options, "additionalProbingPaths")) {
    if (!folder.is_string()) file.reject("\"additionalProbingPaths\" holds something other than a string");
    config.additionalProbingPaths.push_back(folder.get<std::string>());
  }
  return config;
}

Dependencies readDependencies(const std::string& path) {
  const JsonFile file(path);
  const Json& descriptions = file.object(file.root(), "libraries");
  Dependencies dependencies;
  for (const auto& entry : runtimeTargetOf(file).items()) {
    const std::string type = file.text(file.object(descriptions, entry.key()), "type");
    if (type == "runtimepack") continue;  // a self-contained application's copy of a framework
    const LibraryReader library(file, entry.value(), type == "package" ? entry.key() : "");
    library.addCode("runtime", dependencies.assemblies);
    library.addCode("native", dependencies.nativeLibraries);
    library.addSatellites(dependencies.satellites);
  }
  return dependencies;
}

}  // namespace cilbridge::resolver
