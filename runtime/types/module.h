#pragma once

#include <atomic>
#include <span>
#include <string_view>
#include <variant>

#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::metadata {
class Image;
struct AssemblyName;
}  // namespace cilbridge::metadata

namespace cilbridge::types {

class Assembly;

using Member = std::variant<Type*, Method*, Field*>;

// An image and the meaning of its tokens. A token that is bad or names something missing throws Error.
class Module {
 public:
  Assembly& assembly() const;
  const metadata::Image& image() const;
  Type& globalType();  // <Module>
  Type* findType(std::string_view nameSpace, std::string_view name);
  Type* findNestedType(Type& enclosing, std::string_view name);

  Assembly& resolveAssembly(metadata::Token token);
  Type& resolveType(metadata::Token token, const GenericContext& context = {});
  Method& resolveMethod(metadata::Token token, const GenericContext& context = {});
  Field& resolveField(metadata::Token token, const GenericContext& context = {});
  Member resolveMember(metadata::Token token, const GenericContext& context = {});
  const Signature& resolveCallSignature(metadata::Token token, const GenericContext& context = {});

  struct Local {
    Type* type;
    bool isPinned;
  };
  std::span<const Local> resolveLocals(metadata::Token token, const GenericContext& context = {});

  std::atomic<void*> vmState;  // for the layer that runs code
};

class Assembly {
 public:
  const metadata::AssemblyName& name() const;
  LoadContext& loadContext() const;
  Module& manifestModule() const;
  bool isFramework() const;  // trusted: not subject to access or constraint checks
  Type* findType(std::string_view nameSpace, std::string_view name);  // follows forwarders

  std::atomic<void*> vmState;  // for the layer that runs code
};

}  // namespace cilbridge::types
