#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/types/signature.h"
#include "runtime/types/type.h"

namespace cilbridge::types {

enum class MethodKind : uint8_t {
  Defined,  // has a MethodDef row
  ArrayGet,
  ArraySet,
  ArrayAddress,
  ArrayConstructor,
  Synthetic,  // a stub or a dynamic method
};

// One method of one exact type, with its own type arguments if it has any. Equality is identity.
class Method {
 public:
  Type& owner() const;
  Module* module() const;
  LoadContext& loadContext() const;
  metadata::Token token() const;
  MethodKind kind() const;
  std::string_view name() const;
  std::string displayName();  // Ns.Type::Name
  uint16_t attributes() const;
  uint16_t implAttributes() const;
  const Signature& signature();
  Type& thisType();  // a byref to the owner if that is a value type

  bool isStatic() const;
  bool isVirtual() const;
  bool isAbstract() const;
  bool isFinal() const;
  bool isConstructor() const;
  bool isTypeInitializer() const;
  bool isPInvoke() const;
  bool isInternalCall() const;
  bool hasBody() const;  // in its image

  TypeList methodArguments() const;  // a generic definition's are its parameters
  GenericContext genericContext() const;
  bool isGenericDefinition() const;
  bool containsGenericParameters() const;
  Method& instantiate(TypeList arguments);
  Method& uninstantiated();  // the same owner, without method arguments
  Method& definition();      // neither type nor method arguments

  // A virtual method's place in its class's table, shared with the method that it overrides; an interface method's
  // index among its interface's virtual methods.
  uint32_t slot();

  std::atomic<void*> vmState;  // for the layer that runs code
};

}  // namespace cilbridge::types
