#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/types/cpu_features.h"
#include "runtime/types/module.h"
#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::resolver {
class Resolver;
struct Resolution;
}  // namespace cilbridge::resolver

namespace cilbridge::types {

class LoaderLock;
class Store;

// CoreLib's types that the standard itself names.
enum class CoreType : uint8_t {
  Void,
  Boolean,
  Char,
  SByte,
  Byte,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Single,
  Double,
  IntPtr,
  UIntPtr,
  Object,
  String,
  TypedReference,
  ValueType,
  Enum,
  Array,
  Delegate,
  MulticastDelegate,
  Nullable,
  Exception,
  RuntimeType,
  RuntimeTypeHandle,
  RuntimeMethodHandle,
  RuntimeFieldHandle,
};

constexpr size_t kCoreTypeCount = static_cast<size_t>(CoreType::RuntimeFieldHandle) + 1;

// How the layer that runs code takes part in binding. No loader lock is held during a call, so a hook may run managed
// code and throw anything. It follows that any call into this folder that binds an assembly may run managed code.
class BindingHooks {
 public:
  virtual ~BindingHooks() = default;

  // Asked by a context other than the default one, before it turns to the default one. Null passes.
  virtual Assembly* load(LoadContext& context, const metadata::AssemblyName& wanted) = 0;
  // The last chance, after the default context has failed. Null lets the failure stand.
  virtual Assembly* resolveMissing(LoadContext& context, const metadata::AssemblyName& wanted, Assembly* requester) = 0;
  virtual void assemblyLoaded(Assembly& assembly) = 0;
  // Runs no code, as it is called under the loader lock. It may throw, to put off a bind that would be observed.
  virtual void beforeBinding(bool /*onlyLoadsFramework*/) {}
};

enum class Lifetime : uint8_t { Permanent, Collectible };

// A scope of assembly names, and the owner of all that is made from its assemblies.
class LoadContext {
 public:
  LoadContext(TypeSystem& system, std::string name, uint64_t serial);
  LoadContext(const LoadContext&) = delete;
  LoadContext& operator=(const LoadContext&) = delete;
  ~LoadContext();

  TypeSystem& system() const { return system_; }
  const std::string& name() const { return name_; }
  bool isDefault() const { return serial_ == 0; }
  bool isCollectible() const { return serial_ >= kFirstCollectibleSerial; }
  // Of two with the same Lifetime, the older is taken to. What the younger makes from both then depends on the older.
  bool outlives(const LoadContext& other) const { return serial_ < other.serial_; }

  // Whether `other` is there for as long as this context is, with no need of dependOn.
  bool canRelyOn(const LoadContext& other) const { return !other.isCollectible() || &other == this; }
  // Keeps `other` for as long as this context lives. Call it before storing anything here that points into `other`.
  void dependOn(LoadContext& other) {
    if (!canRelyOn(other)) addDependency(other);
  }
  std::vector<LoadContext*> dependencies() const;                   // the direct ones; a permanent context lists none
  bool isNeededForever() const { return isNeededForever_.load(); }  // a permanent context depends on it

  // The hooks must outlive their use. A new context starts with those of the default one.
  void setHooks(BindingHooks* hooks) { hooks_.store(hooks, std::memory_order_release); }
  BindingHooks* hooks() const { return hooks_.load(std::memory_order_acquire); }

  // Gives the context a component's files. It turns to them after its hooks and before the default context.
  void resolveAsComponent(const std::string& mainAssembly);
  const resolver::Resolver& resolver() const;  // the component's, or else the application's

  Assembly& bind(const metadata::AssemblyName& wanted, Assembly* requester = nullptr);
  Assembly& loadFile(const std::string& path);
  Assembly& loadBytes(std::vector<uint8_t> bytes);
  Assembly& addDynamic(std::unique_ptr<metadata::Image> growing);  // it must have its Assembly and <Module> rows
  std::vector<Assembly*> assemblies() const;

  // A static or instance method with no metadata, which lives as long as this context.
  Method& makeSyntheticMethod(Type& owner, std::string_view name, const Signature& signature);
  const Signature& keep(const Signature& signature);  // a copy that lives as long as this context

  Store& store() const { return *store_; }  // for this folder, under the loader lock

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class TypeSystem;
  struct Bindings;
  static constexpr uint64_t kFirstCollectibleSerial = uint64_t{1} << 63;

  void addDependency(LoadContext& other);

  Assembly* findBound(const metadata::AssemblyName& wanted) const;
  Assembly* bindByResolver(const metadata::AssemblyName& wanted, Assembly* requester, resolver::Resolution& failure);
  void bindThroughHooks(const metadata::AssemblyName& wanted, Assembly* requester);
  Assembly& adopt(std::unique_ptr<metadata::Image> image, bool isFramework);
  Assembly& loadImage(std::unique_ptr<metadata::Image> image, bool isFramework);

  TypeSystem& system_;
  std::string name_;
  uint64_t serial_;
  std::atomic<bool> isNeededForever_{};
  std::atomic<BindingHooks*> hooks_{};
  std::unique_ptr<Store> store_;
  std::unique_ptr<Bindings> bindings_;
};

// All the types of one runtime. It runs no code, and any thread may use it.
class TypeSystem {
 public:
  explicit TypeSystem(resolver::Resolver& resolver, CpuFeatures features = {});
  TypeSystem(const TypeSystem&) = delete;
  TypeSystem& operator=(const TypeSystem&) = delete;
  ~TypeSystem();

  resolver::Resolver& resolver() const { return resolver_; }
  CpuFeatures cpuFeatures() const { return cpuFeatures_; }
  LoadContext& defaultContext() { return *defaultContext_; }
  LoadContext& makeContext(std::string name, Lifetime lifetime = Lifetime::Permanent);
  void destroyContexts(std::vector<LoadContext*> unused);  // collectible ones, on which no other depends
  Assembly& coreLib() { return *coreLib_; }
  std::vector<LoadContext*> contexts();
  Type& core(CoreType type) {
    Type* known = coreTypes_[static_cast<size_t>(type)].load(std::memory_order_acquire);
    return known != nullptr ? *known : findCore(type);
  }
  Type& coreType(std::string_view nameSpace, std::string_view name);  // throws if CoreLib lacks it
  Type& primitive(metadata::ElementType type);
  Type& functionPointerType(const Signature& signature);  // its convention is part of its identity

  LoaderLock& lock() const { return *lock_; }  // for this folder

 private:
  Type& findCore(CoreType type);

  resolver::Resolver& resolver_;
  CpuFeatures cpuFeatures_;
  std::unique_ptr<LoaderLock> lock_;
  std::vector<std::unique_ptr<LoadContext>> contexts_;
  uint64_t lastSerial_ = 0;
  LoadContext* defaultContext_ = nullptr;
  Assembly* coreLib_ = nullptr;
  std::array<std::atomic<Type*>, kCoreTypeCount> coreTypes_{};
};

}  // namespace cilbridge::types
