#include "runtime/types/type_system.h"

#include <algorithm>

#include "metadata/error.h"
#include "metadata/image.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/type_factory.h"

namespace cilbridge::types {

namespace {

// In the order of CoreType. All are in System.
constexpr std::array<std::string_view, kCoreTypeCount> kCoreTypeNames = {"Void",
                                                                         "Boolean",
                                                                         "Char",
                                                                         "SByte",
                                                                         "Byte",
                                                                         "Int16",
                                                                         "UInt16",
                                                                         "Int32",
                                                                         "UInt32",
                                                                         "Int64",
                                                                         "UInt64",
                                                                         "Single",
                                                                         "Double",
                                                                         "IntPtr",
                                                                         "UIntPtr",
                                                                         "Object",
                                                                         "String",
                                                                         "TypedReference",
                                                                         "ValueType",
                                                                         "Enum",
                                                                         "Array",
                                                                         "Delegate",
                                                                         "MulticastDelegate",
                                                                         "Nullable`1",
                                                                         "Exception",
                                                                         "RuntimeType",
                                                                         "RuntimeTypeHandle",
                                                                         "RuntimeMethodHandle",
                                                                         "RuntimeFieldHandle"};

}  // namespace

TypeSystem::TypeSystem(resolver::Resolver& resolver, CpuFeatures features)
    : resolver_(resolver), cpuFeatures_(features), lock_(std::make_unique<LoaderLock>()) {
  defaultContext_ = contexts_.emplace_back(std::make_unique<LoadContext>(*this, "Default", 0)).get();
  lock_->run([&] { coreLib_ = &defaultContext_->adopt(metadata::Image::open(resolver.coreLibPath()), true); });
}

TypeSystem::~TypeSystem() = default;

LoadContext& TypeSystem::makeContext(std::string name, Lifetime lifetime) {
  LoadContext* context = nullptr;
  lock_->run([&] {
    const uint64_t serial =
        ++lastSerial_ + (lifetime == Lifetime::Collectible ? LoadContext::kFirstCollectibleSerial : 0);
    context = contexts_.emplace_back(std::make_unique<LoadContext>(*this, std::move(name), serial)).get();
    context->setHooks(defaultContext_->hooks());
  });
  return *context;
}

void TypeSystem::destroyContexts(std::vector<LoadContext*> unused) {
  std::sort(unused.begin(), unused.end());
  lock_->run([&] {
    std::erase_if(contexts_, [&](const std::unique_ptr<LoadContext>& context) {
      return std::binary_search(unused.begin(), unused.end(), context.get());
    });
  });
}

std::vector<LoadContext*> TypeSystem::contexts() {
  std::vector<LoadContext*> all;
  lock_->run([&] {
    for (const auto& context : contexts_) all.push_back(context.get());
  });
  return all;
}

Type& TypeSystem::findCore(CoreType type) {
  const auto index = static_cast<size_t>(type);
  Type& found = coreType("System", kCoreTypeNames[index]);
  coreTypes_[index].store(&found, std::memory_order_release);
  return found;
}

Type& TypeSystem::coreType(std::string_view nameSpace, std::string_view name) {
  Type* type = coreLib_->findType(nameSpace, name);
  if (type == nullptr) failMissingType(*coreLib_, nameSpace, name);
  return *type;
}

Type& TypeSystem::primitive(metadata::ElementType type) {
  using enum metadata::ElementType;
  if (type >= Void && type <= R8) {  // The two enumerations agree on the order of these.
    return core(static_cast<CoreType>(static_cast<uint8_t>(type) - static_cast<uint8_t>(Void)));
  }
  switch (type) {
    case I: return core(CoreType::IntPtr);
    case U: return core(CoreType::UIntPtr);
    case Object: return core(CoreType::Object);
    case String: return core(CoreType::String);
    case TypedByRef: return core(CoreType::TypedReference);
    default: fail(ErrorKind::BadImage, "Element type 0x{:02X} does not name a type.", static_cast<unsigned>(type));
  }
}

Type& TypeSystem::functionPointerType(
    const Signature& signature) {  // NOLINT(readability-convert-member-functions-to-static)
  return TypeFactory::functionPointer(signature);
}

}  // namespace cilbridge::types
