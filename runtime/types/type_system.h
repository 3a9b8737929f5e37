#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/types/module.h"
#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::resolver {
class Resolver;
}

namespace cilbridge::types {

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

// A scope of assembly names, and the owner of all that is made from its assemblies.
class LoadContext {
 public:
  TypeSystem& system() const;
  Assembly& bind(const metadata::AssemblyName& wanted, Assembly* requester = nullptr);
  Assembly& loadFile(const std::string& path);
  Assembly& loadBytes(std::vector<uint8_t> bytes);
  std::vector<Assembly*> assemblies() const;

  // A static or instance method with no metadata, which lives as long as this context.
  Method& makeSyntheticMethod(Type& owner, std::string_view name, const Signature& signature);
  const Signature& keep(const Signature& signature);  // a copy that lives as long as this context

  std::atomic<void*> vmState;  // for the layer that runs code
};

// All the types of one runtime. It runs no code, and any thread may use it.
class TypeSystem {
 public:
  explicit TypeSystem(resolver::Resolver& resolver);

  LoadContext& defaultContext();
  LoadContext& makeContext(std::string name);
  Assembly& coreLib();
  Type& core(CoreType type);
  Type& coreType(std::string_view nameSpace, std::string_view name);  // throws if CoreLib lacks it
  Type& primitive(metadata::ElementType type);
  Type& functionPointerType(const Signature& signature);
};

}  // namespace cilbridge::types
