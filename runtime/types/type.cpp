// How types are made from one another, and what they derive from.

#include "runtime/types/type.h"

#include <algorithm>
#include <vector>

#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/field.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/loader_lock.h"
#include "runtime/types/method.h"
#include "runtime/types/name_index.h"
#include "runtime/types/store.h"
#include "runtime/types/type_factory.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

namespace {

// Interfaces can multiply with each level of inheritance. CoreLib counts them in 16 bits; this is refused far sooner.
constexpr size_t kMaxInterfaces = 4096;

constexpr std::array<std::string_view, 5> kVectorInterfaces = {"IList`1", "ICollection`1", "IEnumerable`1",
                                                               "IReadOnlyList`1", "IReadOnlyCollection`1"};

// Replaces generic parameters. One for which the context has no argument stays as it is.
class Substitution {
 public:
  explicit Substitution(const GenericContext& context) : context_(context) {}

  Type& of(Type& type) {
    if (!type.containsGenericParameters()) return type;
    if (++steps_ > kMaxSteps) failTypeLoad(type, "its generic arguments multiply beyond any use");
    switch (type.kind()) {
      case TypeKind::TypeParameter: return argumentFor(type, context_.typeArguments);
      case TypeKind::MethodParameter: return argumentFor(type, context_.methodArguments);
      case TypeKind::Vector: return of(*type.element()).vectorType();
      case TypeKind::Array: return of(*type.element()).arrayType(type.rank());
      case TypeKind::Pointer: return of(*type.element()).pointerType();
      case TypeKind::ByRef: return of(*type.element()).byRefType();
      case TypeKind::FunctionPointer: {
        const Signature& open = type.pointedSignature();
        const std::vector<Type*> parameters = of(open.parameters);
        return type.system().functionPointerType({open.convention, open.hasThis, &of(*open.returnType), parameters});
      }
      default: return type.instantiate(of(type.typeArguments()));
    }
  }

  std::vector<Type*> of(TypeList types) {
    std::vector<Type*> result;
    result.reserve(types.size());
    for (Type* type : types) result.push_back(&of(*type));
    return result;
  }

 private:
  // Inheritance can double the size of a type at each level, as in C<T> : B<(T, T)>.
  static constexpr uint32_t kMaxSteps = 1'000'000;

  static Type& argumentFor(Type& parameter, TypeList arguments) {
    return parameter.parameterIndex() < arguments.size() ? *arguments[parameter.parameterIndex()] : parameter;
  }

  GenericContext context_;
  uint32_t steps_ = 0;
};

const TypeList& keepList(const Type& owner, TypeList list) {
  Arena& arena = owner.loadContext().store().arena();
  return *arena.make<TypeList>(arena.copy(list));
}

Type* readBaseType(Type& definition) {
  const Token extends = definition.module()->image().typeDef(definition.token()).extends;
  if (extends.isNil()) {
    const bool isRoot = &definition == &definition.system().core(CoreType::Object) || definition.token().row() == 1;
    if (!isRoot) failTypeLoad(definition, "the parent does not exist");
    return nullptr;
  }
  Type& base = definition.module()->resolveTypeUnchecked(extends, {definition.typeArguments(), {}});
  if (base.isInterface()) failTypeLoad(definition, "the parent type is an interface");
  if (base.kind() != TypeKind::Class || base.isSealed()) failTypeLoad(definition, "the parent type is sealed");
  base.definition().baseType();  // Finds any cycle now, so that every later walk ends.
  return &base;
}

Type* findBaseType(Type& type) {
  if (type.isInterface() || type.isTypeDesc()) return nullptr;
  if (type.isArray()) return &type.system().core(CoreType::Array);
  if (&type.definition() == &type) return readBaseType(type);
  Type* base = type.definition().baseType();
  return base == nullptr ? nullptr : &base->substitute({type.typeArguments(), {}});
}

class InterfaceList {
 public:
  explicit InterfaceList(Type& owner) : owner_(owner) {
    if (Type* base = owner.baseType()) list_.assign(base->interfaces().begin(), base->interfaces().end());
    if (owner.kind() == TypeKind::Vector) addThoseOfVector();
    if (!owner.isArray()) addDeclared();
  }

  TypeList list() const { return list_; }

 private:
  void addThoseOfVector() {
    Type* element = owner_.element();
    const bool isTypeArgument = element->kind() != TypeKind::Pointer && element->kind() != TypeKind::FunctionPointer;
    if (!isTypeArgument) return;
    for (const std::string_view name : kVectorInterfaces) {
      add(owner_.system().coreType("System.Collections.Generic", name).instantiate({&element, 1}));
    }
  }

  void addDeclared() {
    Module& module = *owner_.module();
    for (const Token row : module.image().interfaceImplsOf(owner_.token())) {
      Type& declared =
          module.resolveTypeUnchecked(module.image().interfaceImpl(row).interface, {owner_.typeArguments(), {}});
      if (!declared.isInterface()) failTypeLoad(owner_, "it attempts to implement a class as an interface");
      if (!add(declared)) continue;
      for (Type* inherited : declared.definition().interfaces())
        add(inherited->substitute({declared.typeArguments(), {}}));
    }
  }

  bool add(Type& contract) {
    if (std::find(list_.begin(), list_.end(), &contract) != list_.end()) return false;
    if (list_.size() == kMaxInterfaces)
      failTypeLoad(owner_, fmt::format("it has more than {} interfaces", kMaxInterfaces));
    list_.push_back(&contract);
    return true;
  }

  Type& owner_;
  std::vector<Type*> list_;
};

// Two of a definition's interfaces may be one in an instantiation.
std::vector<Type*> interfacesOfInstantiation(Type& type) {
  std::vector<Type*> list;
  for (Type* contract : Substitution({type.typeArguments(), {}}).of(type.definition().interfaces())) {
    if (std::find(list.begin(), list.end(), contract) == list.end()) list.push_back(contract);
  }
  return list;
}

Type& readUnderlyingType(Type& definition) {
  const metadata::Image& image = definition.module()->image();
  Type* underlying = nullptr;
  for (const Token token : image.fieldsOf(definition.token())) {
    if ((image.field(token).flags & metadata::FieldAttributes::kStatic) != 0) continue;
    if (underlying != nullptr) failTypeLoad(definition, "it is an enum with more than one instance field");
    underlying = &definition.field(token).type();
  }
  if (underlying == nullptr || !underlying->isPrimitive())
    failTypeLoad(definition, "it is an enum with no primitive field");
  return *underlying;
}

}  // namespace

Type* Type::enclosingType() {
  if (!isNested(attributes_)) return nullptr;
  return &module_->resolveTypeUnchecked(module_->image().enclosingTypeOf(token_));
}

bool Type::isDelegate() {
  return kind_ == TypeKind::Class && baseType() == &system_->core(CoreType::MulticastDelegate);
}

Type& Type::underlyingType() {
  if (!isEnum_) return *this;
  return system_->lock().once(definition_->underlying_, [&]() -> Type& { return readUnderlyingType(*definition_); });
}

Type* Type::resolveBase() {
  system_->lock().run([&] {
    if (hasBase_.load(std::memory_order_relaxed)) return;
    const CycleGuard guard(isResolvingBase_, *this, "it derives from itself");
    parent = findBaseType(*this);
    hasBase_.store(true, std::memory_order_release);
  });
  return parent;
}

Type* Type::ancestorDefinedBy(const Type& definition) {
  Type* level = this;
  while (level != nullptr && level->definition_ != &definition) level = level->baseType();
  return level;
}

TypeList Type::interfaces() {
  if (isTypeDesc()) return {};
  return system_->lock().once(interfacesOrConstraints_, [&]() -> const TypeList& {
    if (definition_ != this) return keepList(*this, interfacesOfInstantiation(*this));
    const CycleGuard guard(isListingInterfaces_, *this, "it is its own interface");
    return keepList(*this, InterfaceList(*this).list());
  });
}

TypeList Type::parameterConstraints() {
  if (!isGenericParameter()) return {};
  return system_->lock().once(interfacesOrConstraints_, [&]() -> const TypeList& {
    const GenericContext context =
        ownerMethod_ != nullptr ? ownerMethod_->genericContext() : GenericContext{ownerType_->arguments_, {}};
    const metadata::Image& image = module_->image();
    std::vector<Type*> constraints;
    for (const Token row : image.constraintsOf(token_)) {
      constraints.push_back(&module_->resolveTypeUnchecked(image.genericParamConstraint(row).constraint, context));
    }
    return keepList(*this, constraints);
  });
}

Type& Type::vectorType() {
  return system_->lock().once(vector_, [&]() -> Type& { return TypeFactory::constructed(*this, TypeKind::Vector, 1); });
}

Type& Type::arrayType(uint32_t rank) { return TypeFactory::array(*this, rank); }

Type& Type::pointerType() {
  return system_->lock().once(pointer_,
                              [&]() -> Type& { return TypeFactory::constructed(*this, TypeKind::Pointer, 0); });
}

Type& Type::byRefType() {
  return system_->lock().once(byRef_, [&]() -> Type& { return TypeFactory::constructed(*this, TypeKind::ByRef, 0); });
}

Type& Type::instantiate(TypeList arguments) {
  const TypeList parameters = definition_->arguments_;
  checkGenericArguments(*this, parameters, arguments);
  if (std::equal(parameters.begin(), parameters.end(), arguments.begin())) return *definition_;
  return TypeFactory::instantiation(*definition_, arguments);
}

Type& Type::substitute(const GenericContext& context) { return Substitution(context).of(*this); }

}  // namespace cilbridge::types
