#include "runtime/types/method_factory.h"

#include "metadata/image.h"
#include "runtime/types/store.h"
#include "runtime/types/type_factory.h"
#include "runtime/types/type_system.h"

namespace cilbridge::types {

using metadata::MethodAttributes;
using metadata::MethodImplAttributes;

Method& MethodFactory::allocate(LoadContext& context, Type& owner, MethodKind kind) {
  return *new (context.store().arena().allocate(sizeof(Method), alignof(Method))) Method(context, owner, kind);
}

Method& MethodFactory::copy(LoadContext& context, Type& owner, Method& original) {
  Method& method = allocate(context, owner, MethodKind::Defined);
  method.definition_ = original.definition_;
  method.arguments_ = original.arguments_;
  method.name_ = original.name_;
  method.token_ = original.token_;
  method.attributes_ = original.attributes_;
  method.implAttributes_ = original.implAttributes_;
  method.hasBody_ = original.hasBody_;
  return method;
}

Method& MethodFactory::defined(Type& owner, metadata::Token token) {
  if (&owner.definition() != &owner) return copy(owner.loadContext(), owner, owner.definition().method(token));
  const metadata::MethodDefRow row = owner.module()->image().methodDef(token);
  Method& method = allocate(owner.loadContext(), owner, MethodKind::Defined);
  method.name_ = row.name;
  method.token_ = token;
  method.attributes_ = static_cast<uint16_t>(row.flags);
  method.implAttributes_ = static_cast<uint16_t>(row.implFlags);
  method.hasBody_ = row.rva != 0 && (row.implFlags & MethodImplAttributes::kCodeTypeMask) == MethodImplAttributes::kIl;
  method.arguments_ = TypeFactory::parameters(owner, &method);
  return method;
}

Method& MethodFactory::instantiation(LoadContext& context, Method& generic, TypeList keptArguments) {
  Method& method = copy(context, generic.owner(), generic);
  method.uninstantiated_ = &generic;
  method.arguments_ = keptArguments;
  return method;
}

Method& MethodFactory::synthetic(LoadContext& context, Type& owner, MethodKind kind, std::string_view name,
                                 const Signature& signature) {
  context.dependOn(owner.loadContext());
  Method& method = allocate(context, owner, kind);
  method.name_ = context.store().arena().copy(name);
  method.token_ = {metadata::Table::MethodDef, 0};
  method.attributes_ = MethodAttributes::kPublic;
  if (!signature.hasThis) method.attributes_ |= MethodAttributes::kStatic;
  if (kind == MethodKind::ArrayConstructor) method.attributes_ |= MethodAttributes::kRtSpecialName;
  method.signature_.store(&context.keep(signature), std::memory_order_relaxed);
  return method;
}

std::vector<Method*> MethodFactory::ofArray(Type& array) {
  Type& element = *array.element();
  Type& nothing = array.system().core(CoreType::Void);
  std::vector<Method*> methods;
  const auto add = [&](MethodKind kind, std::string_view name, Type& result, uint32_t integers, Type* value = nullptr) {
    std::vector<Type*> parameters(integers, &array.system().core(CoreType::Int32));
    if (value != nullptr) parameters.push_back(value);
    methods.push_back(
        &synthetic(array.loadContext(), array, kind, name, {Convention::Managed, true, &result, parameters}));
  };

  add(MethodKind::ArrayGet, "Get", element, array.rank());
  add(MethodKind::ArraySet, "Set", nothing, array.rank(), &element);
  add(MethodKind::ArrayAddress, "Address", element.byRefType(), array.rank());
  if (array.kind() == TypeKind::Array) {
    add(MethodKind::ArrayConstructor, ".ctor", nothing, array.rank());      // lengths
    add(MethodKind::ArrayConstructor, ".ctor", nothing, 2 * array.rank());  // lower bounds and lengths
  }
  // A jagged vector can be made to any of its depths at once.
  uint32_t depth = 0;
  for (const Type* level = &array; level->kind() == TypeKind::Vector; level = level->element()) {
    add(MethodKind::ArrayConstructor, ".ctor", nothing, ++depth);
  }
  return methods;
}

}  // namespace cilbridge::types
