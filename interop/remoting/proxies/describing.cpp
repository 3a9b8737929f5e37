#include "interop/remoting/proxies/describing.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "interop/remoting/serialization/library.h"
#include "metadata/error.h"
#include "metadata/image.h"
#include "runtime/types/assignability.h"
#include "runtime/types/field.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

// Generic types can go on making new ones for ever, each with a longer name.
constexpr size_t kMaxDescribedTypes = 4096;
constexpr size_t kMaxDescribedNameBytes = 1024;

// Each shape once, in the order of first mention.
class ShapeQueue {
 public:
  const std::string& add(const Shape& shape) {
    if (seen_.size() < kMaxDescribedTypes && shape.name.size() < kMaxDescribedNameBytes &&
        seen_.insert(&shape).second) {
      shapes_.push_back(&shape);
    }
    return shape.name;
  }
  const Shape* next() { return next_ < shapes_.size() ? shapes_[next_++] : nullptr; }

 private:
  std::unordered_set<const Shape*> seen_;
  std::vector<const Shape*> shapes_;
  size_t next_ = 0;
};

// What the elements of a list, or of a view of one, are; null for any other shape.
const Shape* elementOf(vm::Thread& thread, const Shape& shape) {
  const Shape& list = shape.view.copyType != nullptr ? shapeOf(thread, *shape.view.copyType) : shape;
  return list.isList() ? &list.element.shape(thread) : nullptr;
}

struct SchemaId {
  SchemaId(vm::Thread& thread, const MethodPlan& plan) {
    ShapeQueue shapes;
    for (const Row* row : {&plan.parameters, &plan.results}) {
      for (const Member& member : row->members()) shapes.add(member.shape(thread));
    }
    std::string text = "schema " + plan.name;
    while (const Shape* shape = shapes.next()) {
      if (!shape->members.empty()) text += "\n" + shape->description;
      for (const Member& member : shape->members) shapes.add(member.shape(thread));
      if (const Shape* element = elementOf(thread, *shape)) shapes.add(*element);
    }
    value = interfaceIdOf(text);
  }
  uint64_t value;
};

struct SchemaIds {
  SchemaIds(vm::Thread& thread, const Contract& contract) {
    for (const MethodPlan* plan : contract.methods()) {
      if (plan->obstacle.empty()) plans.emplace(schemaIdOf(thread, *plan), plan);
    }
  }
  std::unordered_map<uint64_t, const MethodPlan*> plans;
};

class Describer {
 public:
  explicit Describer(vm::Thread& thread) : thread_(thread) {}

  Description describe(const std::string& name, types::TypeList contracts, const std::vector<const Shape*>& others) {
    TypeDescription root{.form = Form::Interface};
    for (types::Type* contract : contracts) {
      shapes_.add(shapeOf(thread_, *contract));
      addMethods(root, Contract::of(thread_, *contract));
    }
    for (const Shape* shape : others) shapes_.add(*shape);
    Description description{.root = name, .types = {{name, std::move(root)}}};
    while (const Shape* shape = shapes_.next()) description.types.emplace(shape->name, describe(*shape));
    return description;
  }

 private:
  std::vector<FieldDescription> fieldsOf(const std::vector<Member>& members) {
    std::vector<FieldDescription> fields;
    fields.reserve(members.size());
    for (const Member& member : members) fields.push_back({member.name, shapes_.add(member.shape(thread_))});
    return fields;
  }

  void addMethods(TypeDescription& type, const Contract& contract) {
    for (const MethodPlan* plan : contract.methods()) {
      if (!isPublic(*plan->method) || (plan->method->owner().isInterface() && !isPublic(plan->method->owner())))
        continue;
      MethodDescription method{.owner = plan->method->owner().displayName(),
                               .name = std::string(plan->method->name()),
                               .id = plan->interfaceId,
                               .obstacle = plan->obstacle};
      if (plan->obstacle.empty()) {
        method.schemaId = schemaIdOf(thread_, *plan);
        method.parameters = fieldsOf(plan->parameters.members());
        method.results = fieldsOf(plan->results.members());
      }
      const auto isSame = [&](const MethodDescription& other) { return other.id == method.id; };
      if (std::none_of(type.methods.begin(), type.methods.end(), isSame)) type.methods.push_back(std::move(method));
    }
  }

  static TypeDescription describeScalar(types::Type& type) {
    TypeDescription scalar{.form = Form::Scalar, .detail = std::string(type.underlyingType().name())};
    const metadata::Image& image = type.module()->image();
    for (types::Field* field : type.isEnum() ? type.fields() : std::span<types::Field* const>{}) {
      const auto constant = field->isLiteral() ? image.constantOf(field->token()) : std::nullopt;
      if (!constant) continue;
      uint64_t bits = 0;
      std::memcpy(&bits, constant->value.data(), std::min(sizeof bits, constant->value.size()));
      scalar.enumerators.push_back({std::string(field->name()), bits});
    }
    return scalar;
  }

  TypeDescription describeReference(types::Type& type) {
    try {
      TypeDescription reference{.form = Form::Interface};
      addMethods(reference, Contract::of(thread_, wireContractOf(thread_, type)));
      return reference;
    } catch (const Error& error) {
      return {.form = Form::Opaque, .detail = error.what()};
    }
  }

  // Those that a caller of the assembly could name.
  std::vector<std::string> subtypesOf(types::Type& base) {
    std::vector<std::string> names;
    if (base.isSealed() || isFrameworkType(base)) return names;
    types::Module& module = *base.module();
    for (const metadata::Token token : module.image().rows(metadata::Table::TypeDef)) {
      try {
        types::Type& type = module.resolveType(token);
        if (&type == &base || !isPublic(type) || type.containsGenericParameters() || type.isAbstract()) continue;
        if (types::derivesFrom(type, base)) names.push_back(shapes_.add(shapeOf(thread_, type)));
      } catch (const Error&) {
        // A type that does not load here is one that no peer can send.
      }
    }
    return names;
  }

  // What a client's own numbers, strings, lists and dictionaries become where any type would do.
  void addNaturalTypes() {
    using enum types::CoreType;
    types::TypeSystem& system = thread_.types();
    const std::array keyAndValue{&system.core(String), &system.core(Object)};
    for (const types::CoreType core : {Boolean, Int32, Int64, UInt64, Double, String})
      shapes_.add(shapeOf(thread_, system.core(core)));
    for (types::Type* type :
         {&system.core(Byte).vectorType(), &system.core(Object).vectorType(), &system.coreType("System", "Decimal"),
          &system.coreType("System.Collections.Generic", "Dictionary`2").instantiate(keyAndValue)}) {
      shapes_.add(shapeOf(thread_, *type));
    }
  }

  TypeDescription describe(const Shape& shape) {
    if (const Shape* element = elementOf(thread_, shape)) return {.form = Form::List, .detail = shapes_.add(*element)};
    if (shape.kind == Kind::Untyped || (shape.kind == Kind::Class && !shape.isConcreteClass())) {
      if (isFrameworkType(*shape.type)) addNaturalTypes();
      return {.form = Form::Any, .subtypes = subtypesOf(*shape.type)};
    }
    switch (shape.kind) {
      case Kind::Scalar: return describeScalar(*shape.type);
      case Kind::Text: return {.form = Form::Text};
      case Kind::Struct: return {.form = Form::Struct, .fields = fieldsOf(shape.members)};
      case Kind::Class:
        return {.form = Form::Class, .fields = fieldsOf(shape.members), .subtypes = subtypesOf(*shape.type)};
      case Kind::Reference: return describeReference(*shape.type);
      case Kind::Grid: return {.form = Form::Opaque, .detail = "it is an array with bounds"};
      case Kind::Collection: return {.form = Form::Opaque, .detail = "it derives from a collection"};
      default: return {.form = Form::Opaque, .detail = "it is " + shape.refusal};
    }
  }

  vm::Thread& thread_;
  ShapeQueue shapes_;
};

}  // namespace

Description describeService(vm::Thread& thread, const std::string& name, types::TypeList contracts,
                            const std::vector<const Shape*>& others) {
  return Describer(thread).describe(name, contracts, others);
}

uint64_t schemaIdOf(vm::Thread& thread, const MethodPlan& plan) {
  return vm::extensionsOf(thread, *plan.method).get<SchemaId>(thread, plan).value;
}

const MethodPlan* findBySchemaId(vm::Thread& thread, const Contract& contract, uint64_t interfaceId) {
  const auto& plans = vm::extensionsOf(thread, contract.type()).get<SchemaIds>(thread, contract).plans;
  const auto found = plans.find(interfaceId);
  return found != plans.end() ? found->second : nullptr;
}

}  // namespace cilbridge::remoting
