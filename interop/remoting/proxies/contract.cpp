#include "interop/remoting/proxies/contract.h"

#include <algorithm>
#include <unordered_map>

#include "metadata/attributes.h"
#include "metadata/error.h"
#include "runtime/types/type_system.h"

namespace cilbridge::remoting {
namespace {

using metadata::ElementType;

// FNV-1a, with the top bit set as Cap'n Proto asks of every id.
uint64_t interfaceIdOf(std::string_view name) {
  constexpr uint64_t kOffsetBasis = 0xCBF29CE484222325;
  constexpr uint64_t kPrime = 0x100000001B3;
  constexpr uint64_t kTopBit = uint64_t{1} << 63;
  uint64_t hash = kOffsetBasis;
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * kPrime;
  return hash | kTopBit;
}

std::string wireNameOf(types::Method& method) {
  std::string name = method.owner().displayName() + "::" + std::string(method.name());
  if (method.isGenericDefinition()) name += fmt::format("`{}", method.methodArguments().size());
  name += '(';
  for (types::Type* parameter : method.signature().parameters) {
    if (name.back() != '(') name += ',';
    name += parameter->displayName();
  }
  return name + ')' + method.signature().returnType->displayName();
}

bool isPublicMethod(const types::Method& method) {
  using metadata::MethodAttributes;
  return (method.attributes() & MethodAttributes::kMemberAccessMask) == MethodAttributes::kPublic;
}

std::vector<types::Type*> resultTypesOf(const types::Signature& signature) {
  if (signature.returnType->elementType() == ElementType::Void) return {};
  return {signature.returnType};
}

std::string obstacleTo(types::Method& method) {
  const types::Signature& signature = method.signature();
  if (!isPublicMethod(method) || !isPublic(method.owner())) return "it is not public";
  if (method.isGenericDefinition()) return "it is a generic method";
  if (signature.convention != types::Convention::Managed) return "it takes variable arguments";
  std::vector<types::Type*> used = resultTypesOf(signature);
  used.insert(used.end(), signature.parameters.begin(), signature.parameters.end());
  for (types::Type* type : used) {
    if (!isTransferable(*type)) {
      return type->displayName() + " is not a primitive, an enum, a string or a one-dimensional array of those";
    }
  }
  return {};
}

// A final method of an interface overrides another's, and is not a member of its own.
bool needsPlan(const types::Method& method) {
  return !method.isStatic() && method.isVirtual() && !method.isFinal() &&
         (isPublicMethod(method) || method.isAbstract());
}

}  // namespace

bool isTransferable(types::Type& type) {
  if (type.kind() == types::TypeKind::Vector) return isTransferable(*type.element());
  const ElementType element = type.underlyingType().elementType();
  return (element >= ElementType::Boolean && element <= ElementType::R8) || element == ElementType::I ||
         element == ElementType::U || &type == &type.system().core(types::CoreType::String);
}

Width widthOf(types::Type& transferable) {
  if (transferable.isReferenceType()) return Width::Pointer;
  if (transferable.underlyingType().elementType() == ElementType::Boolean) return Width::Bit;
  switch (transferable.size()) {
    case sizeof(uint8_t): return Width::Byte;
    case sizeof(uint16_t): return Width::TwoBytes;
    case sizeof(uint32_t): return Width::FourBytes;
    default: return Width::EightBytes;
  }
}

StructPlan StructPlan::of(std::vector<types::Type*> types) {
  std::vector<Width> widths;
  widths.reserve(types.size());
  for (types::Type* type : types) widths.push_back(widthOf(*type));
  return {std::move(types), StructLayout::of(widths)};
}

MethodPlan MethodPlan::of(types::Method& method) {
  MethodPlan plan{.method = &method, .name = wireNameOf(method), .obstacle = obstacleTo(method)};
  plan.interfaceId = interfaceIdOf(plan.name);
  if (plan.obstacle.empty()) {
    const types::Signature& signature = method.signature();
    plan.parameters = StructPlan::of({signature.parameters.begin(), signature.parameters.end()});
    plan.results = StructPlan::of(resultTypesOf(signature));
  }
  return plan;
}

bool isPublic(types::Type& type) {
  using metadata::TypeAttributes;
  if (type.isArray()) return isPublic(*type.element());
  const auto arguments = type.typeArguments();
  if (!std::all_of(arguments.begin(), arguments.end(), [](types::Type* argument) { return isPublic(*argument); })) {
    return false;
  }
  types::Type* level = &type.definition();
  while ((level->attributes() & TypeAttributes::kVisibilityMask) == TypeAttributes::kNestedPublic &&
         level->enclosingType() != nullptr) {
    level = level->enclosingType();
  }
  return (level->attributes() & TypeAttributes::kVisibilityMask) == TypeAttributes::kPublic;
}

std::vector<types::Type*> interfacesOf(types::Type& type) {
  std::vector<types::Type*> all(type.interfaces().begin(), type.interfaces().end());
  if (type.isInterface()) all.insert(all.begin(), &type);
  return all;
}

std::vector<MethodPlan> planMethods(types::TypeList interfaces) {
  std::vector<MethodPlan> plans;
  std::unordered_map<uint64_t, size_t> indexById;
  for (types::Type* interface : interfaces) {
    for (types::Method* method : interface->methods()) {
      if (!needsPlan(*method)) continue;
      const MethodPlan& plan = plans.emplace_back(MethodPlan::of(*method));
      if (!plan.obstacle.empty()) continue;
      const auto [other, isNew] = indexById.emplace(plan.interfaceId, plans.size() - 1);
      if (!isNew) {
        fail(ErrorKind::NotSupported, "{} and {} have the same id on the wire; rename one", plans[other->second].name,
             plan.name);
      }
    }
  }
  return plans;
}

}  // namespace cilbridge::remoting
