#include "registry-free-resolver/resolver.h"

#include <algorithm>
#include <map>
#include <set>

#include "metadata/text.h"
#include "registry-free-resolver/application.h"
#include "registry-free-resolver/assembly_catalog.h"
#include "registry-free-resolver/candidates.h"
#include "registry-free-resolver/directory.h"
#include "registry-free-resolver/native_probing.h"
#include "registry-free-resolver/package_folders.h"

namespace cilbridge::resolver {
namespace {

using metadata::AssemblyName;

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

void append(std::vector<std::string>& list, const std::vector<std::string>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// A file that is not there keeps its place in the list, so that a failure can name it.
std::string entryOrGuess(const std::string& directory, const std::string& name) {
  return findEntry(directory, name).value_or(joinPath(directory, name));
}

}  // namespace

struct Resolver::State {
  explicit State(const ResolverOptions& options);

  void fillCatalog(const std::vector<std::string>& runtimeAssemblies);
  void listDirectories();
  Properties standardProperties() const;
  void checkConfigProperties() const;
  void unifyVersions();

  void resolveNeutral(const AssemblyName& asked, Resolution& resolution) const;
  AssemblyName applyPolicy(const AssemblyName& asked, Resolution& resolution) const;
  bool searchPrivateFiles(const AssemblyName& wanted, const AssemblyCatalog::Entry* entry,
                          Resolution& resolution) const;
  void explainAbsence(const std::string& name, Resolution& resolution) const;
  void resolveSatellite(const AssemblyName& wanted, Resolution& resolution) const;

  Application application;
  std::vector<Framework> frameworks;
  AssemblyCatalog catalog;
  std::vector<std::string> nativeDirectories;
  std::vector<std::string> resourceRoots;
  std::map<std::string, metadata::Version> unifiedVersions;  // by the name in lower case
  bool isComponent;
};

Resolver::State::State(const ResolverOptions& options)
    : application(options.applicationPath.empty() ? Application() : Application::read(options.applicationPath)),
      frameworks(application.selectFrameworks(options.frameworkSearch)),
      isComponent(options.isComponent) {
  const BindingPolicy& policy = application.policy;
  if (isComponent && !policy.fault().empty()) throw Error(ErrorKind::FileLoad, policy.fault(), policy.path());
  fillCatalog(options.runtimeAssemblies);
  listDirectories();
  checkConfigProperties();
  if (!application.packageFolders.empty()) unifyVersions();
}

void Resolver::State::fillCatalog(const std::vector<std::string>& runtimeAssemblies) {
  std::for_each(frameworks.rbegin(), frameworks.rend(), [this](const Framework& each) { catalog.addFramework(each); });
  if (!application.depsPath.empty()) {
    catalog.addAssets(application.dependencies.assemblies);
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
    addOnce(nativeDirectories, parentOf(library.path));
  }
  if (application.depsPath.empty()) addOnce(nativeDirectories, application.directory);
  for (const Framework& framework : frameworks) addOnce(nativeDirectories, framework.directory);

  addOnce(resourceRoots, application.directory);
  for (const Asset& satellite : application.dependencies.satellites) {
    addOnce(resourceRoots, parentOf(parentOf(satellite.path)));
  }
  for (const std::string& folder : application.policy.privatePaths()) addOnce(resourceRoots, folder);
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

// A context holds one version of a name. So where there is a choice, every reference gets the highest version that any
// needs, whichever of them comes first.
void Resolver::State::unifyVersions() {
  std::set<std::string> seen = {application.path};
  std::vector<std::unique_ptr<metadata::Image>> pending;
  pending.push_back(metadata::Image::open(application.path));
  while (!pending.empty()) {
    const std::unique_ptr<metadata::Image> image = std::move(pending.back());
    pending.pop_back();
    for (const metadata::Token reference : image->rows(metadata::Table::AssemblyRef)) {
      const AssemblyName wanted = AssemblyName::ofReference(*image, reference);
      Resolution resolution;
      resolveNeutral(wanted, resolution);
      if (!resolution.found() || resolution.isFramework || !seen.insert(resolution.path).second) continue;
      metadata::Version& unified = unifiedVersions[toLowerAscii(wanted.name)];
      unified = std::max(unified, resolution.image->assembly().version);
      pending.push_back(std::move(resolution.image));
    }
  }
}

void Resolver::State::resolveNeutral(const AssemblyName& asked, Resolution& resolution) const {
  const AssemblyCatalog::Entry* entry = catalog.find(asked.name);
  // The framework stands in for its forerunners, which had other keys and needed redirects.
  if (entry != nullptr && entry->isFramework && takeFile(entry->path, asked, KeyCheck::Skipped, resolution)) {
    resolution.isFramework = true;
    return;
  }
  if (entry == nullptr) explainAbsence(asked.name, resolution);
  if (searchPrivateFiles(applyPolicy(asked, resolution), entry, resolution) || entry == nullptr) return;

  if (!entry->passedOver.empty()) resolution.addAttempt({entry->passedOver, "passed over for " + entry->path});
  if (isComponent || !takeFile(entry->path, asked, KeyCheck::Skipped, resolution)) return;
  for (const Attempt& attempt : resolution.attempts) {
    if (attempt.path == entry->path) resolution.waiver = attempt.reason;
  }
}

AssemblyName Resolver::State::applyPolicy(const AssemblyName& asked, Resolution& resolution) const {
  AssemblyName wanted = asked;
  resolution.redirectedTo = application.policy.redirect(asked);
  const auto unified = unifiedVersions.find(toLowerAscii(asked.name));
  if (resolution.redirectedTo) {
    wanted.version = resolution.redirectedTo;
  } else if (unified != unifiedVersions.end() && (!asked.version || satisfies(unified->second, *asked.version))) {
    wanted.version = unified->second;
  }
  return wanted;
}

bool Resolver::State::searchPrivateFiles(const AssemblyName& wanted, const AssemblyCatalog::Entry* entry,
                                         Resolution& resolution) const {
  const std::string fileName = wanted.name + ".dll";
  std::vector<std::string> files = application.policy.codeBases(wanted);
  if (entry != nullptr && !entry->isFramework) files.push_back(entry->path);
  for (const std::string& folder : application.policy.privatePaths()) {
    files.push_back(entryOrGuess(folder, fileName));
    if (const auto own = findEntry(folder, wanted.name)) files.push_back(entryOrGuess(*own, fileName));
  }
  if (!resolution.redirectedTo && takeFirst(files, wanted, resolution)) return true;

  // A redirect names the version to use, so that one wins wherever it lies.
  if (!resolution.redirectedTo) files.clear();
  for (const std::string& folder : application.packageFolders) {
    const std::vector<std::string> versions = findInPackages(folder, wanted.name);
    if (versions.empty()) resolution.addAttempt({folder, "no package here has " + fileName + " for this runtime"});
    append(files, versions);
  }
  return wanted.version ? takeClosest(files, wanted, resolution) : takeFirst(files, wanted, resolution);
}

void Resolver::State::explainAbsence(const std::string& name, Resolution& resolution) const {
  const std::string fileName = name + ".dll";
  if (!application.directory.empty()) {
    const std::optional<std::string> file = findEntry(application.directory, fileName);
    const std::string whyUnused = application.depsPath.empty() ? "it was not there when the folder was read"
                                                               : "it is not listed in " + application.depsPath;
    resolution.addAttempt(
        {file.value_or(joinPath(application.directory, fileName)), file ? whyUnused : std::string(kNoSuchFile)});
  }
  for (const Framework& framework : frameworks) {
    resolution.addAttempt({joinPath(framework.directory, fileName), std::string(kNoSuchFile)});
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
      resolution.addAttempt({joinPath(joinPath(root, wanted.culture), fileName), std::string(kNoSuchFile)});
    } else if (takeFile(*file, wanted, isComponent ? KeyCheck::Made : KeyCheck::Skipped, resolution)) {
      return;
    }
  }
}

void Resolution::addAttempt(Attempt attempt) {
  const auto isSamePlace = [&](const Attempt& known) { return known.path == attempt.path; };
  if (std::none_of(attempts.begin(), attempts.end(), isSamePlace)) attempts.push_back(std::move(attempt));
}

Error Resolution::error() const {
  std::string text = failure;
  for (const Attempt& attempt : attempts) text += fmt::format("\n  {}: {}", attempt.path, attempt.reason);
  return {failureKind, text, wanted};
}

Resolver::Resolver(const ResolverOptions& options) : state_(std::make_unique<State>(options)) {}
Resolver::~Resolver() = default;

const std::string& Resolver::applicationPath() const { return state_->application.path; }
const Framework& Resolver::coreFramework() const { return state_->frameworks.back(); }
const std::vector<Framework>& Resolver::frameworks() const { return state_->frameworks; }
const std::string& Resolver::policyFault() const { return state_->application.policy.fault(); }
std::string Resolver::coreLibPath() const { return joinPath(coreFramework().directory, kCoreLibFileName); }

Resolution Resolver::resolve(const AssemblyName& wanted, std::string_view requester) const {
  Resolution resolution;
  resolution.wanted = wanted.displayName();
  if (wanted.culture.empty()) {
    state_->resolveNeutral(wanted, resolution);
  } else {
    state_->resolveSatellite(wanted, resolution);
  }
  if (resolution.found()) return resolution;
  resolution.failure = "cannot find assembly " + resolution.wanted;
  if (!requester.empty()) resolution.failure += fmt::format(", needed by {}", requester);
  if (resolution.redirectedTo) {
    resolution.failure += fmt::format(" and redirected to version {} by {}", toString(*resolution.redirectedTo),
                                      state_->application.policy.path());
  }
  if (!policyFault().empty()) resolution.failure += "\n  " + policyFault();
  return resolution;
}

std::vector<std::string> Resolver::nativeLibraryCandidates(std::string_view name,
                                                           std::string_view assemblyDirectory) const {
  std::vector<std::string> directories = state_->nativeDirectories;
  addOnce(directories, realPath(std::string(assemblyDirectory)).value_or(""));
  if (!state_->application.packageFolders.empty()) append(directories, nativeDirectoriesOfPackage(assemblyDirectory));
  return nativeProbingOrder(name, directories);
}

Properties Resolver::hostProperties() const {
  Properties properties = state_->standardProperties();
  const Properties& configured = state_->application.config.properties;
  properties.insert(properties.end(), configured.begin(), configured.end());
  return properties;
}

}  // namespace cilbridge::resolver
