#include "registry-free-resolver/resolver.h"

#include <algorithm>

#include "metadata/text.h"
#include "registry-free-resolver/application.h"
#include "registry-free-resolver/assembly_catalog.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/native_probing.h"

namespace cilbridge::resolver {
namespace {

using metadata::AssemblyName;

constexpr std::string_view kNoSuchFile = "no such file";

void addOnce(std::vector<std::string>& list, const std::string& item) {
  if (!item.empty() && std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

std::string joinList(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(text.empty() ? "" : separator).append(item);
  return text;
}

// In the form that dotnet's host uses: "/a/:/b/:".
std::string directoryList(const std::vector<std::string>& directories) {
  std::string text;
  for (const std::string& directory : directories) text += joinPath(directory, ":");
  return text;
}

// Empty if `found` will do. As on .NET, the public key plays no part.
std::string mismatchOf(const AssemblyName& found, const AssemblyName& wanted) {
  if (!equalsIgnoringCase(found.name, wanted.name)) return "it is the assembly " + found.name;
  if (!equalsIgnoringCase(found.culture, wanted.culture)) {
    return "its culture is " + (found.culture.empty() ? "neutral" : found.culture);
  }
  if (wanted.version && found.version && !satisfies(*found.version, *wanted.version)) {
    return fmt::format("it is version {}, older than {}", toString(*found.version), toString(*wanted.version));
  }
  return {};
}

// Completes the resolution, or adds why the file was refused.
bool tryCandidate(const std::string& path, const AssemblyName& wanted, Resolution& resolution) {
  std::string refusal;
  try {
    std::unique_ptr<metadata::Image> image = metadata::Image::open(path);
    refusal = mismatchOf(AssemblyName::ofAssembly(*image), wanted);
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
  resolution.attempts.push_back({path, std::move(refusal)});
  return false;
}

std::string describeFailure(const Resolution& resolution, std::string_view requester) {
  std::string text = "cannot find assembly " + resolution.wanted;
  if (!requester.empty()) text += fmt::format(", needed by {}", requester);
  for (const Attempt& attempt : resolution.attempts) text += fmt::format("\n  {}: {}", attempt.path, attempt.reason);
  return text;
}

}  // namespace

struct Resolver::State {
  explicit State(const ResolverOptions& options);

  void fillCatalog(const std::vector<std::string>& runtimeAssemblies);
  void listDirectories();
  Properties standardProperties() const;
  void checkConfigProperties() const;

  void resolveNeutral(const AssemblyName& wanted, Resolution& resolution) const;
  void explainAbsence(const std::string& fileName, Resolution& resolution) const;
  void resolveSatellite(const AssemblyName& wanted, Resolution& resolution) const;

  Application application;
  std::vector<Framework> frameworks;
  AssemblyCatalog catalog;
  std::vector<std::string> nativeDirectories;
  std::vector<std::string> resourceRoots;
};

Resolver::State::State(const ResolverOptions& options)
    : application(options.applicationPath.empty() ? Application() : Application::read(options.applicationPath)),
      frameworks(application.selectFrameworks(options.frameworkSearch)) {
  fillCatalog(options.runtimeAssemblies);
  listDirectories();
  checkConfigProperties();
}

void Resolver::State::fillCatalog(const std::vector<std::string>& runtimeAssemblies) {
  std::for_each(frameworks.rbegin(), frameworks.rend(), [this](const Framework& each) { catalog.addFramework(each); });
  if (!application.depsPath.empty()) {
    catalog.addAssets(application.directory, application.dependencies.assemblies);
  } else if (!application.directory.empty()) {
    catalog.addFolder(application.directory);
  }
  if (!application.path.empty()) {
    const AssemblyCatalog::Entry* namesake = catalog.find(stemOf(application.path));
    if (namesake == nullptr || !namesake->isFramework) catalog.force(application.path);
  }
  for (const std::string& path : runtimeAssemblies) catalog.force(realPath(path).value_or(path));
}

void Resolver::State::listDirectories() {
  for (const Asset& library : application.dependencies.nativeLibraries) {
    addOnce(nativeDirectories, parentOf(joinPath(application.directory, library.path)));
  }
  if (application.depsPath.empty()) addOnce(nativeDirectories, application.directory);
  for (const Framework& framework : frameworks) addOnce(nativeDirectories, framework.directory);

  addOnce(resourceRoots, application.directory);
  for (const Asset& satellite : application.dependencies.satellites) {
    addOnce(resourceRoots, parentOf(parentOf(joinPath(application.directory, satellite.path))));
  }
}

Properties Resolver::State::standardProperties() const {
  std::vector<std::string> depsFiles;
  addOnce(depsFiles, application.depsPath);
  for (const Framework& framework : frameworks)
    addOnce(depsFiles, joinPath(framework.directory, framework.name + ".deps.json"));
  const std::string& base = application.directory.empty() ? frameworks.back().directory : application.directory;
  return {
      {"TRUSTED_PLATFORM_ASSEMBLIES", joinList(catalog.paths(), ":")},
      {"NATIVE_DLL_SEARCH_DIRECTORIES", directoryList(nativeDirectories)},
      {"PLATFORM_RESOURCE_ROOTS", directoryList(resourceRoots)},
      {"APP_CONTEXT_BASE_DIRECTORY", joinPath(base, "")},
      {"APP_CONTEXT_DEPS_FILES", joinList(depsFiles, ";")},
      {"FX_DEPS_FILE", depsFiles.back()},
      {"PROBING_DIRECTORIES", ""},
      {"RUNTIME_IDENTIFIER", "linux-x64"},
  };
}

void Resolver::State::checkConfigProperties() const {
  if (application.config.properties.empty()) return;
  for (const auto& standard : standardProperties()) {
    for (const auto& configured : application.config.properties) {
      if (configured.first != standard.first) continue;
      throw Error(ErrorKind::FileLoad,
                  fmt::format("{}: the property {} is set by the runtime and cannot be configured",
                              application.configPath, configured.first),
                  application.configPath);
    }
  }
}

void Resolver::State::resolveNeutral(const AssemblyName& wanted, Resolution& resolution) const {
  const AssemblyCatalog::Entry* entry = catalog.find(wanted.name);
  if (entry == nullptr) {
    explainAbsence(wanted.name + ".dll", resolution);
    return;
  }
  if (tryCandidate(entry->path, wanted, resolution)) resolution.isFramework = entry->isFramework;
  if (!entry->passedOver.empty()) resolution.attempts.push_back({entry->passedOver, "passed over for " + entry->path});
}

void Resolver::State::explainAbsence(const std::string& fileName, Resolution& resolution) const {
  if (!application.directory.empty()) {
    const std::optional<std::string> file = findEntry(application.directory, fileName);
    const std::string whyUnused = application.depsPath.empty() ? "it was not there when the application started"
                                                               : "it is not listed in " + application.depsPath;
    resolution.attempts.push_back(
        {file.value_or(joinPath(application.directory, fileName)), file ? whyUnused : std::string(kNoSuchFile)});
  }
  for (const Framework& framework : frameworks) {
    resolution.attempts.push_back({joinPath(framework.directory, fileName), std::string(kNoSuchFile)});
  }
}

// A satellite lies in a folder named for its culture, under a resource root or beside its main assembly.
void Resolver::State::resolveSatellite(const AssemblyName& wanted, Resolution& resolution) const {
  std::vector<std::string> roots = resourceRoots;
  if (const AssemblyCatalog::Entry* main = catalog.find(stemOf(wanted.name))) addOnce(roots, parentOf(main->path));
  const std::string fileName = wanted.name + ".dll";
  for (const std::string& root : roots) {
    const std::optional<std::string> folder = findEntry(root, wanted.culture);
    const std::optional<std::string> file = folder ? findEntry(*folder, fileName) : std::nullopt;
    if (!file) {
      resolution.attempts.push_back({joinPath(joinPath(root, wanted.culture), fileName), std::string(kNoSuchFile)});
    } else if (tryCandidate(*file, wanted, resolution)) {
      return;
    }
  }
}

Resolver::Resolver(const ResolverOptions& options) : state_(std::make_unique<State>(options)) {}
Resolver::~Resolver() = default;

const std::string& Resolver::applicationPath() const { return state_->application.path; }
const std::string& Resolver::applicationDirectory() const { return state_->application.directory; }
const Framework& Resolver::coreFramework() const { return state_->frameworks.back(); }
const std::vector<Framework>& Resolver::frameworks() const { return state_->frameworks; }
std::string Resolver::coreLibPath() const { return joinPath(coreFramework().directory, kCoreLibFileName); }

Resolution Resolver::resolve(const AssemblyName& wanted, std::string_view requester) const {
  Resolution resolution;
  resolution.wanted = wanted.displayName();
  if (wanted.culture.empty()) {
    state_->resolveNeutral(wanted, resolution);
  } else {
    state_->resolveSatellite(wanted, resolution);
  }
  if (!resolution.found()) resolution.failure = describeFailure(resolution, requester);
  return resolution;
}

std::vector<std::string> Resolver::nativeLibraryCandidates(std::string_view name,
                                                           std::string_view assemblyDirectory) const {
  std::vector<std::string> directories = state_->nativeDirectories;
  addOnce(directories, realPath(std::string(assemblyDirectory)).value_or(""));
  return nativeProbingOrder(name, directories);
}

Properties Resolver::hostProperties() const {
  Properties properties = state_->standardProperties();
  const Properties& configured = state_->application.config.properties;
  properties.insert(properties.end(), configured.begin(), configured.end());
  return properties;
}

}  // namespace cilbridge::resolver
