#include <algorithm>
#include <map>
#include <mutex>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "metadata/text.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/binding_observer.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/method_factory.h"
#include "runtime/types/store.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::AssemblyName;

struct LoadContext::Bindings {
  std::vector<Assembly*> loaded;
  std::map<std::string, Assembly*> bySimpleName;  // those loaded here
  std::map<std::string, Assembly*> byReference;   // what the hooks chose, wherever it is loaded
  std::unique_ptr<const resolver::Resolver> component;

  std::mutex dependenciesMutex;  // the rest is under the loader lock
  std::vector<LoadContext*> dependencies;
};

namespace {

std::string simpleKey(const AssemblyName& name) { return toLowerAscii(name.name + '\0' + name.culture); }

Assembly* lookUp(const std::map<std::string, Assembly*>& table, const std::string& key) {
  const auto found = table.find(key);
  return found == table.end() ? nullptr : found->second;
}

bool isNewEnough(const Assembly& assembly, const AssemblyName& wanted) {
  return !wanted.version || metadata::satisfies(assembly.name().version.value_or(metadata::Version{}), *wanted.version);
}

Error conflictWith(const Assembly& loaded, const AssemblyName& wanted) {
  const std::string name = wanted.displayName();
  return {ErrorKind::FileLoad,
          fmt::format("Could not load file or assembly '{}'. Assembly with same name is already loaded: '{}' from {}.",
                      name, loaded.name().displayName(), loaded.manifestModule().image().path()),
          name};
}

Error bindingToCollectible(const AssemblyName& wanted) {
  const std::string name = wanted.displayName();
  return {ErrorKind::FileLoad,
          fmt::format("Could not load file or assembly '{}'. A non-collectible assembly may not reference a "
                      "collectible assembly.",
                      name),
          name};
}

Error bothFailures(resolver::Resolution& own, const resolver::Resolution& ofDefault) {
  if (own.failure.empty()) return ofDefault.error();
  for (const resolver::Attempt& attempt : ofDefault.attempts) own.addAttempt(attempt);
  return own.error();
}

bool isFrameworkFile(const resolver::Resolver& resolver, std::string_view path) {
  const std::string_view directory = path.substr(0, path.rfind('/'));
  const auto& frameworks = resolver.frameworks();
  return std::any_of(frameworks.begin(), frameworks.end(),
                     [&](const resolver::Framework& framework) { return framework.directory == directory; });
}

BindingObserver* observerOf(const LoadContext& context) { return dynamic_cast<BindingObserver*>(context.hooks()); }

}  // namespace

LoadContext::LoadContext(TypeSystem& system, std::string name, uint64_t serial)
    : system_(system),
      name_(std::move(name)),
      serial_(serial),
      store_(std::make_unique<Store>()),
      bindings_(std::make_unique<Bindings>()) {}

LoadContext::~LoadContext() = default;

void LoadContext::addDependency(LoadContext& other) {
  if (!isCollectible()) {
    other.isNeededForever_ = true;
    return;
  }
  const std::lock_guard lock(bindings_->dependenciesMutex);
  std::vector<LoadContext*>& known = bindings_->dependencies;
  if (std::find(known.begin(), known.end(), &other) == known.end()) known.push_back(&other);
}

std::vector<LoadContext*> LoadContext::dependencies() const {
  const std::lock_guard lock(bindings_->dependenciesMutex);
  return bindings_->dependencies;
}

void LoadContext::resolveAsComponent(const std::string& mainAssembly) {
  auto component = std::make_unique<const resolver::Resolver>(resolver::ResolverOptions{
      .applicationPath = mainAssembly,
      .frameworkSearch = {.explicitPath = system_.resolver().coreFramework().directory},
      .isComponent = true,
  });
  system_.lock().run([&] {
    if (isDefault() || bindings_->component) fail(ErrorKind::Argument, "The context {} has its files already.", name_);
    bindings_->component = std::move(component);
  });
}

const resolver::Resolver& LoadContext::resolver() const {
  const resolver::Resolver* own = nullptr;
  system_.lock().run([&] { own = bindings_->component.get(); });
  return own != nullptr ? *own : system_.resolver();
}

Assembly& LoadContext::bind(const AssemblyName& wanted, Assembly* requester) {
  if (equalsIgnoringCase(wanted.name, resolver::kCoreLibName)) return system_.coreLib();
  Assembly* found = nullptr;
  system_.lock().run([&] {
    found = findBound(wanted);
    if (found != nullptr) return;
    const bool hasHooks = hooks() != nullptr;
    resolver::Resolution failure;
    if (isDefault() || !hasHooks) found = system_.defaultContext().bindByResolver(wanted, requester, failure);
    if (found != nullptr) return;
    if (!hasHooks) throw failure.error();
    hooks()->beforeBinding(false);
    LoaderLock::retryAfter([this, wanted, requester] { bindThroughHooks(wanted, requester); });
  });
  return *found;
}

Assembly* LoadContext::findBound(const AssemblyName& wanted) const {
  Assembly* loaded = lookUp(bindings_->bySimpleName, simpleKey(wanted));
  if (loaded != nullptr && isNewEnough(*loaded, wanted)) return loaded;
  return bindings_->byReference.empty() ? nullptr : lookUp(bindings_->byReference, wanted.displayName());
}

// Null leaves the reasons in `failure`, unless it is a component's context that leaves the name to the default one.
Assembly* LoadContext::bindByResolver(const AssemblyName& wanted, Assembly* requester, resolver::Resolution& failure) {
  if (Assembly* bound = findBound(wanted)) return bound;
  resolver::Resolution resolution =
      resolver().resolve(wanted, requester != nullptr ? std::string_view(requester->name().name) : "");
  if (!resolution.found()) {
    failure = std::move(resolution);
    return nullptr;
  }
  if (!isDefault() && isFrameworkFile(system_.resolver(), resolution.path)) return nullptr;
  if (Assembly* older = lookUp(bindings_->bySimpleName, simpleKey(wanted))) {
    if (older->manifestModule().image().path() == resolution.path) return older;
    const Error conflict = conflictWith(*older, wanted);
    failure = {.failureKind = conflict.kind(), .failure = conflict.what(), .wanted = conflict.subject()};
    return nullptr;
  }
  if (BindingHooks* current = hooks()) current->beforeBinding(resolution.isFramework);
  if (BindingObserver* observer = observerOf(*this)) observer->resolved(*this, wanted, requester, resolution);
  return &adopt(std::move(resolution.image), resolution.isFramework);
}

void LoadContext::bindThroughHooks(const AssemblyName& wanted, Assembly* requester) {
  BindingHooks* current = hooks();
  if (current == nullptr) return;  // The retry will do without them.
  resolver::Resolution ownFailure;
  resolver::Resolution defaultFailure;
  Assembly* found = isDefault() ? nullptr : current->load(*this, wanted);
  system_.lock().run([&] {
    if (found == nullptr && bindings_->component) found = bindByResolver(wanted, requester, ownFailure);
    if (found == nullptr) found = system_.defaultContext().bindByResolver(wanted, requester, defaultFailure);
  });
  if (found == nullptr) found = current->resolveMissing(*this, wanted, requester);
  if (found == nullptr) {
    const Error failure = bothFailures(ownFailure, defaultFailure);
    if (BindingObserver* observer = observerOf(*this)) observer->failed(*this, failure.what());
    throw Error(failure);
  }
  if (!isCollectible() && found->loadContext().isCollectible()) throw bindingToCollectible(wanted);
  dependOn(found->loadContext());
  system_.lock().run([&] { bindings_->byReference.emplace(wanted.displayName(), found); });
}

Assembly& LoadContext::loadFile(const std::string& path) {
  return loadImage(metadata::Image::open(path), isFrameworkFile(system_.resolver(), path));
}

Assembly& LoadContext::loadBytes(std::vector<uint8_t> bytes) {
  return loadImage(metadata::Image::fromBytes(std::move(bytes), "<memory>"), false);
}

Assembly& LoadContext::addDynamic(std::unique_ptr<metadata::Image> growing) {
  Assembly* assembly = nullptr;
  system_.lock().run([&] { assembly = &adopt(std::move(growing), false); });
  return *assembly;
}

Assembly& LoadContext::loadImage(std::unique_ptr<metadata::Image> image, bool isFramework) {
  if (!image->isAssembly()) metadata::failBadImage(image->path(), "the module has no assembly manifest");
  const AssemblyName name = AssemblyName::ofAssembly(*image);
  Assembly* assembly = nullptr;
  system_.lock().run([&] {
    const bool isCoreLib = equalsIgnoringCase(name.name, resolver::kCoreLibName);
    assembly = isCoreLib ? &system_.coreLib() : lookUp(bindings_->bySimpleName, simpleKey(name));
    if (assembly == nullptr) {
      assembly = &adopt(std::move(image), isFramework);
      if (BindingObserver* observer = observerOf(*this)) observer->loadedDirectly(*assembly);
    } else if (assembly->manifestModule().image().mvid() != image->mvid()) {
      throw conflictWith(*assembly, name);
    }
  });
  return *assembly;
}

Assembly& LoadContext::adopt(std::unique_ptr<metadata::Image> image, bool isFramework) {
  Assembly& assembly = *store_->arena().make<Assembly>(*this, std::move(image), isFramework);
  bindings_->loaded.push_back(&assembly);
  bindings_->bySimpleName.emplace(simpleKey(assembly.name()), &assembly);
  system_.lock().announceLater(assembly);
  return assembly;
}

std::vector<Assembly*> LoadContext::assemblies() const {
  std::vector<Assembly*> all;
  system_.lock().run([&] { all = bindings_->loaded; });
  return all;
}

Method& LoadContext::makeSyntheticMethod(Type& owner, std::string_view name, const Signature& signature) {
  Method* method = nullptr;
  system_.lock().run([&] { method = &MethodFactory::synthetic(*this, owner, MethodKind::Synthetic, name, signature); });
  return *method;
}

const Signature& LoadContext::keep(const Signature& signature) {
  const uint32_t detail = static_cast<uint32_t>(signature.convention) << 1U | (signature.hasThis ? 1U : 0U);
  const Store::Key key{Store::Family::Signature, detail, signature.returnType, signature.parameters};
  dependOn(signature.returnType->loadContext());
  for (const Type* parameter : signature.parameters) dependOn(parameter->loadContext());
  const Signature* kept = nullptr;
  system_.lock().run([&] {
    kept = &store_->intern<Signature>(key, [&](TypeList parameters) -> Signature& {
      Signature& copy = *store_->arena().make<Signature>(signature);
      copy.parameters = parameters;
      return copy;
    });
  });
  return *kept;
}

}  // namespace cilbridge::types
