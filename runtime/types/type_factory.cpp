#include "runtime/types/type_factory.h"

#include <algorithm>
#include <limits>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/method.h"
#include "runtime/types/name_index.h"
#include "runtime/types/store.h"

namespace cilbridge::types {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;
using metadata::TypeAttributes;

namespace {

struct BuiltInValueType {
  std::string_view name;
  ElementType elementType;
};

constexpr std::array<BuiltInValueType, 16> kBuiltInValueTypes = {{
    {"Void", ElementType::Void},
    {"Boolean", ElementType::Boolean},
    {"Char", ElementType::Char},
    {"SByte", ElementType::I1},
    {"Byte", ElementType::U1},
    {"Int16", ElementType::I2},
    {"UInt16", ElementType::U2},
    {"Int32", ElementType::I4},
    {"UInt32", ElementType::U4},
    {"Int64", ElementType::I8},
    {"UInt64", ElementType::U8},
    {"Single", ElementType::R4},
    {"Double", ElementType::R8},
    {"IntPtr", ElementType::I},
    {"UIntPtr", ElementType::U},
    {"TypedReference", ElementType::TypedByRef},
}};

constexpr std::array<uint32_t, 1> kNoReferences = {0};

enum class Lineage : uint8_t { Class, Struct, Enum };

bool isCoreLibModule(const Module& module) { return &module.assembly() == &module.loadContext().system().coreLib(); }

// Goes by the base type's name first, so that naming a class does not bind the assembly of its base.
Lineage lineageOf(Module& module, const metadata::TypeDefRow& row) {
  if (row.extends.isNil() || row.extends.table() == Table::TypeSpec) return Lineage::Class;
  const metadata::TypeName base = module.image().typeName(row.extends);
  if (base.typeNamespace != "System" || (base.name != "ValueType" && base.name != "Enum")) return Lineage::Class;
  if (isCoreLibModule(module)) {
    if (row.typeNamespace == "System" && row.name == "Enum") return Lineage::Class;
  } else if (row.extends.table() == Table::TypeDef ||
             !isCoreLibModule(*module.resolveTypeUnchecked(row.extends).module())) {
    return Lineage::Class;
  }
  return base.name == "Enum" ? Lineage::Enum : Lineage::Struct;
}

void checkNesting(const Type& type) {
  const metadata::Image& image = type.module()->image();
  uint32_t depth = 0;
  for (Token at = image.enclosingTypeOf(type.token()); !at.isNil(); at = image.enclosingTypeOf(at)) {
    if (++depth > kMaxTypeDepth) failTypeLoad(type, "it is nested in itself or too deeply");
  }
  if ((depth != 0) != isNested(type.attributes())) failTypeLoad(type, "its visibility does not suit its nesting");
}

ElementType elementTypeOfConstructed(TypeKind kind) {
  switch (kind) {
    case TypeKind::Vector: return ElementType::SzArray;
    case TypeKind::Array: return ElementType::Array;
    case TypeKind::Pointer: return ElementType::Ptr;
    default: return ElementType::ByRef;
  }
}

std::string suffixOfConstructed(TypeKind kind, uint32_t rank) {
  switch (kind) {
    case TypeKind::Vector: return "[]";
    case TypeKind::Array: return rank == 1 ? "[*]" : '[' + std::string(rank - 1, ',') + ']';
    case TypeKind::Pointer: return "*";
    default: return "&";
  }
}

}  // namespace

Storage storageOf(ElementType elementType) {
  using enum ElementType;
  switch (elementType) {
    case Void: return Storage::Void;
    case I1: return Storage::I1;
    case Boolean:
    case U1: return Storage::U1;
    case I2: return Storage::I2;
    case Char:
    case U2: return Storage::U2;
    case I4:
    case U4: return Storage::I4;
    case I8:
    case U8:
    case I:
    case U:
    case Ptr:
    case FnPtr: return Storage::I8;
    case R4: return Storage::R4;
    case R8: return Storage::R8;
    case ByRef: return Storage::ByRef;
    case Class:
    case Object:
    case String:
    case Array:
    case SzArray: return Storage::Reference;
    default: return Storage::Struct;
  }
}

void checkGenericArguments(const Type& owner, TypeList parameters, TypeList arguments) {
  if (parameters.size() != arguments.size()) {
    failTypeLoad(owner,
                 fmt::format("{} generic arguments were given for {} parameters", arguments.size(), parameters.size()));
  }
  for (const Type* argument : arguments) {
    if (argument->kind() == TypeKind::ByRef || argument->elementType() == ElementType::Void) {
      failTypeLoad(owner, fmt::format("'{}' may not be used as a type argument", argument->displayName()));
    }
  }
}

Type::Type(LoadContext& context, TypeKind kind, ElementType elementType)
    : MethodTable{},
      system_(&context.system()),
      context_(&context),
      kind_(kind),
      elementType_(elementType),
      // An open type is laid out for reflection's sake only, as if its parameters were classes.
      storage_(isGenericParameter() ? Storage::Reference : storageOf(elementType)) {
  referenceMap = kNoReferences.data();
  auxiliary = &auxiliaryData_;
}

Type& TypeFactory::allocate(LoadContext& context, TypeKind kind, ElementType elementType) {
  static_assert(std::is_trivially_destructible_v<Type> && !std::is_polymorphic_v<Type>);
  return *new (context.store().arena().allocate(sizeof(Type), alignof(Type))) Type(context, kind, elementType);
}

// Takes on the openness and depth of the types that it is made of.
void TypeFactory::absorb(Type& type, TypeList parts) {
  for (const Type* part : parts) {
    type.isOpen_ |= part->isOpen_;
    type.depth_ = std::max<uint16_t>(type.depth_, part->depth_ + 1);
  }
  if (type.depth_ > kMaxTypeDepth)
    failTypeLoad(type, fmt::format("it is nested more than {} levels deep", kMaxTypeDepth));
}

Type& TypeFactory::definition(Module& module, Token token) {
  const metadata::TypeDefRow row = module.image().typeDef(token);
  const bool isInterface = (row.flags & TypeAttributes::kInterface) != 0;
  const Lineage lineage = isInterface ? Lineage::Class : lineageOf(module, row);
  const TypeKind referenceKind = isInterface ? TypeKind::Interface : TypeKind::Class;
  Type& type = lineage == Lineage::Class ? allocate(module.loadContext(), referenceKind, ElementType::Class)
                                         : allocate(module.loadContext(), TypeKind::ValueType, ElementType::ValueType);
  type.module_ = &module;
  type.token_ = token;
  type.attributes_ = row.flags;
  type.name_ = row.name;
  type.nameSpace_ = row.typeNamespace;
  type.isEnum_ = lineage == Lineage::Enum;
  checkNesting(type);
  type.arguments_ = parameters(type, nullptr);
  type.isOpen_ = !type.arguments_.empty();
  if (lineage == Lineage::Struct && row.typeNamespace == "System" && isCoreLibModule(module)) recogniseCoreType(type);
  return type;
}

void TypeFactory::recogniseCoreType(Type& type) {
  type.isNullable_ = type.name_ == "Nullable`1";
  for (const BuiltInValueType& builtIn : kBuiltInValueTypes) {
    if (builtIn.name != type.name_) continue;
    type.elementType_ = builtIn.elementType;
    type.storage_ = storageOf(builtIn.elementType);
    type.isPrimitive_ = type.storage_ != Storage::Void && type.storage_ != Storage::Struct;
  }
}

TypeList TypeFactory::parameters(Type& owner, Method* method) {
  const metadata::Image& image = owner.module()->image();
  const metadata::TokenRange tokens = image.genericParamsOf(method != nullptr ? method->token() : owner.token());
  if (tokens.empty()) return {};
  LoadContext& context = owner.loadContext();
  const std::span<Type*> list = context.store().arena().makeArray<Type*>(tokens.size());
  for (const Token token : tokens) {
    const metadata::GenericParamRow row = image.genericParam(token);
    if (row.number >= list.size() || list[row.number] != nullptr)
      failTypeLoad(owner, "generic parameters are misnumbered");
    Type& parameter = method != nullptr ? allocate(context, TypeKind::MethodParameter, ElementType::MVar)
                                        : allocate(context, TypeKind::TypeParameter, ElementType::Var);
    parameter.module_ = owner.module();
    parameter.token_ = token;
    parameter.attributes_ = TypeAttributes::kPublic;
    parameter.name_ = row.name;
    parameter.ownerType_ = &owner;
    parameter.ownerMethod_ = method;
    parameter.parameterIndex_ = static_cast<uint16_t>(row.number);
    parameter.parameterAttributes_ = static_cast<uint16_t>(row.flags);
    parameter.isOpen_ = true;
    list[row.number] = &parameter;
  }
  return list;
}

Type& TypeFactory::constructed(Type& element, TypeKind kind, uint32_t rank) {
  Type& type = allocate(element.loadContext(), kind, elementTypeOfConstructed(kind));
  type.module_ = element.module_;
  type.element_ = &element;
  type.rank_ = static_cast<uint8_t>(rank);
  type.name_ = element.loadContext().store().arena().copy(std::string(element.name_) + suffixOfConstructed(kind, rank));
  type.nameSpace_ = element.nameSpace_;
  type.attributes_ = TypeAttributes::kPublic;
  if (type.isArray()) type.attributes_ |= TypeAttributes::kSealed | TypeAttributes::kSerializable;
  if (element.kind_ == TypeKind::ByRef) failTypeLoad(type, "its element type is a ByRef");
  absorb(type, {&type.element_, 1});
  return type;
}

Type& TypeFactory::array(Type& element, uint32_t rank) {
  if (rank == 0 || rank > metadata::kMaxArrayRank)
    failTypeLoad(element, fmt::format("an array of it has rank {}", rank));
  Type* type = nullptr;
  element.system().lock().run([&] {
    type = &element.loadContext().store().intern<Type>(
        {Store::Family::Array, rank, &element, {}},
        [&](TypeList /*unused*/) -> Type& { return constructed(element, TypeKind::Array, rank); });
  });
  return *type;
}

Type& TypeFactory::instantiation(Type& definition, TypeList arguments) {
  LoadContext& context = shortestLived(definition.loadContext(), arguments);
  const auto make = [&](TypeList kept) -> Type& {
    Type& type = allocate(context, definition.kind_, definition.elementType_);
    type.module_ = definition.module_;
    type.definition_ = &definition;
    type.arguments_ = kept;
    type.token_ = definition.token_;
    type.attributes_ = definition.attributes_;
    type.name_ = definition.name_;
    type.nameSpace_ = definition.nameSpace_;
    type.isEnum_ = definition.isEnum_;
    type.isNullable_ = definition.isNullable_;
    absorb(type, kept);
    return type;
  };
  Type* type = nullptr;
  context.system().lock().run([&] {
    type = &context.store().intern<Type>({Store::Family::Instantiation, 0, &definition, arguments}, make);
  });
  return *type;
}

Type& TypeFactory::functionPointer(const Signature& signature) {
  LoadContext& context = shortestLived(signature);
  const Signature& kept = context.keep(signature);
  const auto make = [&](TypeList /*unused*/) -> Type& {
    Type& type = allocate(context, TypeKind::FunctionPointer, ElementType::FnPtr);
    type.module_ = &context.system().coreLib().manifestModule();
    type.attributes_ = TypeAttributes::kPublic;
    type.pointedSignature_ = &kept;
    absorb(type, {&kept.returnType, 1});
    absorb(type, kept.parameters);
    return type;
  };
  Type* type = nullptr;
  context.system().lock().run([&] {
    type = &context.store().intern<Type>({Store::Family::FunctionPointer, 0, &kept, {}}, make);
  });
  return *type;
}

}  // namespace cilbridge::types
