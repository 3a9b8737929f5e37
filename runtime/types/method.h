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
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;

  Type& owner() const { return *owner_; }
  Module* module() const { return owner_->module(); }
  LoadContext& loadContext() const { return *context_; }
  metadata::Token token() const { return token_; }
  MethodKind kind() const { return kind_; }
  std::string_view name() const { return name_; }
  std::string displayName();  // Ns.Type::Name
  uint16_t attributes() const { return attributes_; }
  uint16_t implAttributes() const { return implAttributes_; }
  const Signature& signature() {
    const Signature* known = signature_.load(std::memory_order_acquire);
    return known != nullptr ? *known : readSignature();
  }
  Type& thisType();  // a byref to the owner if that is a value type

  bool isStatic() const { return (attributes_ & metadata::MethodAttributes::kStatic) != 0; }
  bool isVirtual() const { return (attributes_ & metadata::MethodAttributes::kVirtual) != 0; }
  bool isAbstract() const { return (attributes_ & metadata::MethodAttributes::kAbstract) != 0; }
  bool isFinal() const { return (attributes_ & metadata::MethodAttributes::kFinal) != 0; }
  bool isConstructor() const { return !isStatic() && name_ == ".ctor"; }
  bool isTypeInitializer() const { return isStatic() && name_ == ".cctor"; }
  bool isPInvoke() const { return (attributes_ & metadata::MethodAttributes::kPInvokeImpl) != 0; }
  bool isInternalCall() const { return (implAttributes_ & metadata::MethodImplAttributes::kInternalCall) != 0; }
  bool hasBody() const { return hasBody_; }  // in its image

  TypeList methodArguments() const { return arguments_; }  // a generic definition's are its parameters
  GenericContext genericContext() const { return {owner_->typeArguments(), arguments_}; }
  bool isGenericDefinition() const { return uninstantiated_ == this && !arguments_.empty(); }
  bool containsGenericParameters() const;
  Method& instantiate(TypeList arguments);
  Method& uninstantiated() { return *uninstantiated_; }  // the same owner, without method arguments
  Method& definition() { return *definition_; }          // neither type nor method arguments

  // A virtual method's place in its class's table, shared with the method that it overrides; an interface method's
  // index among its interface's virtual methods. Any other method's is the first past the table.
  uint32_t slot();

  std::atomic<void*> vmState{};  // for the layer that runs code

 private:
  friend class MethodFactory;

  Method(LoadContext& context, Type& owner, MethodKind kind) : context_(&context), owner_(&owner), kind_(kind) {}

  const Signature& readSignature();

  LoadContext* context_;
  Type* owner_;
  Method* definition_ = this;
  Method* uninstantiated_ = this;
  TypeList arguments_;
  std::string_view name_;
  metadata::Token token_;
  uint16_t attributes_ = 0;
  uint16_t implAttributes_ = 0;
  MethodKind kind_;
  bool hasBody_ = false;
  std::atomic<const Signature*> signature_{};
};

}  // namespace cilbridge::types
