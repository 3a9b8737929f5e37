#include "interop/remoting/serialization/type_policy.h"

#include <algorithm>

#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/plain_types.h"
#include "interop/remoting/serialization/shape.h"
#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/types/constraints.h"
#include "runtime/types/field.h"
#include "runtime/types/type_system.h"

namespace cilbridge::remoting {
namespace {

using encoding::failData;

constexpr size_t kMaxConstructionsBySource = 4096;
constexpr size_t kMaxConstructions = 262144;
constexpr size_t kMaxTypeNameBytes = 4096;
constexpr uint32_t kMaxNameDepth = 32;
constexpr size_t kMaxArrayRank = 32;

void checkNameLength(std::string_view name) {
  if (name.size() > kMaxTypeNameBytes) failData("a type's name is over the limit of {} bytes", kMaxTypeNameBytes);
}

void countForSource(uint32_t depth, ConstructionCount& bySource) {
  if (depth >= kMaxNameDepth) failData("a type is nested more than {} deep", kMaxNameDepth);
  if (++bySource > kMaxConstructionsBySource) {
    failData("the data names more than {} new array types and instantiations", kMaxConstructionsBySource);
  }
}

// As NameParser would.
void countConstructionsIn(types::Type* type, uint32_t depth, ConstructionCount& bySource) {
  for (uint32_t level = depth; type->isArray(); type = type->element()) countForSource(level++, bySource);
  if (!type->typeArguments().empty()) countForSource(depth, bySource);
  for (types::Type* argument : type->typeArguments()) countConstructionsIn(argument, depth + 1, bySource);
}

}  // namespace

class TypePolicy::NameParser {
 public:
  NameParser(TypePolicy& policy, std::string_view name, ConstructionCount& bySource)
      : policy_(policy), bySource_(bySource), name_(name), rest_(name) {}

  types::Type& parse() {
    types::Type& type = parseType(0);
    if (!rest_.empty()) reject();
    return type;
  }

 private:
  [[noreturn]] void reject() const { failData("'{}' is not the name of a type", name_); }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  void countConstruction(uint32_t depth) {
    countForSource(depth, bySource_);
    if (++policy_.constructions_ > kMaxConstructions) {
      failData("all input together has named more than {} array types and instantiations", kMaxConstructions);
    }
  }

  types::Type& parseType(uint32_t depth) {
    const std::string name(rest_.substr(0, rest_.find_first_of("[],")));
    rest_.remove_prefix(name.size());
    types::Type* type = policy_.findDefinition(name);
    if (type == nullptr) {
      failData("the type {} is not allowed: it is not declared, in the contract's assemblies, plain or registered",
               name);
    }
    if (type->isGenericDefinition()) type = &parseArguments(*type, depth);
    if (type->isByRefLike() || type->elementType() == metadata::ElementType::Void) reject();
    while (take("[")) {
      countConstruction(depth++);
      type = &parseDimensions(*type);
    }
    return *type;
  }

  types::Type& parseArguments(types::Type& definition, uint32_t depth) {
    countConstruction(depth);
    std::vector<types::Type*> arguments;
    while (take(arguments.empty() ? "[" : ",")) arguments.push_back(&parseType(depth + 1));
    if (!take("]") || arguments.size() != definition.typeArguments().size()) reject();
    types::Type& type = definition.instantiate(arguments);
    if (!types::satisfiesConstraints(type)) reject();
    return type;
  }

  types::Type& parseDimensions(types::Type& element) {
    if (take("]")) return element.vectorType();
    uint32_t rank = 1;
    while (take(",")) ++rank;
    if (rank > kMaxArrayRank || !take(rank == 1 ? "*]" : "]")) reject();
    return element.arrayType(rank);
  }

  TypePolicy& policy_;
  ConstructionCount& bySource_;
  std::string_view name_;
  std::string_view rest_;
};

TypePolicy::TypePolicy(types::TypeList roots, types::TypeList registered) : system_(roots.front()->system()) {
  for (const bool withAssembly : {true, false}) {
    for (types::Type* type : withAssembly ? roots : registered) declare(*type, withAssembly);
    while (!unvisited_.empty()) {
      types::Type& next = *unvisited_.back();
      unvisited_.pop_back();
      declareMembersOf(next, withAssembly);
    }
  }
}

// It walks definitions, of which there are only so many; instantiations can go on for ever.
void TypePolicy::declare(types::Type& type, bool withAssembly) {
  if (type.element() != nullptr) return declare(*type.element(), withAssembly);
  if (type.isTypeDesc()) return;
  for (types::Type* argument : type.typeArguments()) declare(*argument, withAssembly);
  types::Type& definition = type.definition();
  if (!declared_.try_emplace(definitionNameOf(definition), &definition).second) return;
  unvisited_.push_back(&definition);
  types::Assembly* assembly = &definition.module()->assembly();
  if (withAssembly && !assembly->isFramework() && std::count(assemblies_.begin(), assemblies_.end(), assembly) == 0) {
    assemblies_.push_back(assembly);
  }
}

void TypePolicy::declareMembersOf(types::Type& definition, bool withAssembly) {
  if (definition.isInterface() || definition.isDelegate() || isMarshalByRef(definition)) {
    for (types::Type* interface : definition.interfaces()) declare(*interface, withAssembly);
    for (types::Method* method : definition.methods()) {
      if (!isPublic(*method) || method->isStatic() || method->isConstructor()) continue;
      declare(*method->signature().returnType, withAssembly);
      for (types::Type* parameter : method->signature().parameters) declare(*parameter, withAssembly);
    }
  } else if (!isFrameworkType(definition)) {
    for (types::Field* field : definition.fields()) {
      const bool isSkipped = (field->attributes() & metadata::FieldAttributes::kNotSerialized) != 0;
      if (!field->isStatic() && !isSkipped) declare(field->type(), withAssembly);
    }
  }
  if (definition.baseType() != nullptr) declare(*definition.baseType(), withAssembly);
}

types::Type* TypePolicy::findDefinition(const std::string& name) const {
  if (const auto found = declared_.find(name); found != declared_.end()) return found->second;
  for (types::Assembly* assembly : assemblies_) {
    types::Type* type = findTypeByName(*assembly, name);
    if (type != nullptr && &type->module()->assembly() == assembly) return type;  // not one that it forwards
  }
  return findPlainDefinition(name);
}

// Interfaces are for type arguments and elements: a name never makes an instance of one.
types::Type* TypePolicy::findPlainDefinition(const std::string& name) const {
  const PlainType* plain = findPlainType(name);
  if (plain != nullptr && !plain->assembly.empty()) {
    return findTypeByName(system_.defaultContext().bind({.name = std::string(plain->assembly)}), name);
  }
  types::Type* type = findTypeByName(system_.coreLib(), name);
  if (type == nullptr || plain != nullptr) return type;
  const bool isException = types::derivesFrom(*type, system_.core(types::CoreType::Exception));
  return type->isPrimitive() || type->isEnum() || type->isInterface() || isException ? type : nullptr;
}

void TypePolicy::checkName(types::Type& type, std::string_view name, ConstructionCount& bySource) {
  checkNameLength(name);
  countConstructionsIn(&type, 0, bySource);
}

types::Type& TypePolicy::resolve(std::string_view name, ConstructionCount& bySource) {
  checkNameLength(name);
  std::string key(name);
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = resolved_.find(key); found != resolved_.end()) return *found->second;
  }
  try {
    types::Type& type = NameParser(*this, name, bySource).parse().load();
    const std::lock_guard lock(mutex_);
    resolved_.emplace(std::move(key), &type);
    return type;
  } catch (const Error& error) {
    failData("the type {} does not load: {}", name, error.what());
  }
}

}  // namespace cilbridge::remoting
