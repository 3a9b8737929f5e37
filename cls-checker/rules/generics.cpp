#include <algorithm>

#include "cls-checker/model/identifier.h"
#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

using Special = metadata::GenericParamAttributes;

std::vector<const Type*> constraintsOf(Context& context, Library& library, Token parameter, TypeList arguments = {}) {
  std::vector<const Type*> constraints;
  for (const Token row : library.image().constraintsOf(parameter)) {
    const Token constraint = library.image().genericParamConstraint(row).constraint;
    constraints.push_back(&context.types().ofToken(library, constraint, arguments));
  }
  return constraints;
}

uint32_t inheritedArity(const Definition& type) { return type.enclosing != nullptr ? type.enclosing->arity : 0; }

void checkArity(Context& context, const Item& item) {
  const Definition& type = *item.type;
  if (type.arity < inheritedArity(type)) {
    return context.report(
        Rule::NestedParameters, item,
        fmt::format("It has {} of the {} type parameters of its enclosing type", type.arity, inheritedArity(type)));
  }
  const uint32_t introduced = type.arity - inheritedArity(type);
  std::string expected(withoutArity(type.name));
  if (introduced != 0) expected += fmt::format("`{}", introduced);
  if (type.name != expected) {
    context.report(Rule::ArityInNames, item, fmt::format("Its name in metadata is {}, not {}", type.name, expected));
  }
}

// All that the constraints of one type parameter promise.
class Guarantees {
 public:
  Guarantees(Context& context, const Item& owner, const Type& parameter) {
    const metadata::TokenRange parameters = context.image().genericParamsOf(owner.token);
    if (parameter.number >= parameters.size()) return;
    flags_ = context.image().genericParam(parameters[parameter.number]).flags;
    if (has(Special::kNotNullableValueTypeConstraint)) flags_ |= Special::kDefaultConstructorConstraint;

    std::vector<const Type*> pending = {&parameter};
    while (!pending.empty()) {
      const Type& next = *pending.back()->plain;
      pending.pop_back();
      if (!types_.insert(&next).second) continue;
      if (next.element == ElementType::Var && next.number < parameters.size()) {
        const auto more = constraintsOf(context, context.library(), parameters[next.number]);
        pending.insert(pending.end(), more.begin(), more.end());
      } else if (next.isNamed()) {
        addNamed(context, owner, next);
      } else if (next.isArray() || next.element == ElementType::String) {
        flags_ |= Special::kReferenceTypeConstraint;
      }
    }
  }

  bool has(uint32_t flag) const { return (flags_ & flag) != 0; }
  bool isUncertain() const { return isUncertain_; }

  bool implies(const Type& needed) const {
    if (needed.isObject() || types_.contains(&needed)) return true;
    if (!needed.isNamed() || needed.definition->isMissing()) return false;
    if (needed.definition->isSystem("ValueType")) return has(Special::kNotNullableValueTypeConstraint);
    return std::any_of(types_.begin(), types_.end(), [&](const Type* held) { return mayConvert(*held, needed); });
  }

 private:
  void addNamed(Context& context, const Item& owner, const Type& constraint) {
    for (const Type* supertype : context.types().supertypes(constraint)) {
      types_.insert(supertype);
      if (!context.need(*supertype->definition, owner)) isUncertain_ = true;
    }
    const Definition& type = *constraint.definition;
    const bool admitsValues = type.isInterface() || type.isValueType || type.isSystem("Object") ||
                              type.isSystem("ValueType") || type.isSystem("Enum");
    if (!admitsValues) flags_ |= Special::kReferenceTypeConstraint;
  }

  // Arguments for variant parameters get the benefit of the doubt.
  static bool mayConvert(const Type& held, const Type& needed) {
    if (held.definition != needed.definition || held.parts.size() != needed.parts.size()) return false;
    const metadata::Image& image = needed.definition->image();
    const metadata::TokenRange parameters = image.genericParamsOf(needed.definition->token);
    for (uint32_t i = 0; i < parameters.size() && i < held.parts.size(); ++i) {
      const bool isVariant = (image.genericParam(parameters[i]).flags & Special::kVarianceMask) != 0;
      if (!isVariant && held.parts[i] != needed.parts[i]) return false;
    }
    return true;
  }

  uint32_t flags_ = 0;
  std::unordered_set<const Type*> types_;
  bool isUncertain_ = false;
};

void checkArgumentMeets(Context& context, const Item& item, const Type& instance, uint32_t position) {
  Library& home = *instance.definition->library;
  const metadata::TokenRange parameters = home.image().genericParamsOf(instance.definition->token);
  if (position >= parameters.size()) return;
  const uint32_t neededFlags = home.image().genericParam(parameters[position]).flags & Special::kSpecialConstraintMask;
  const auto neededTypes = constraintsOf(context, home, parameters[position], instance.parts);
  if (neededFlags == 0 && neededTypes.empty()) return;

  const Guarantees guarantees(context, item, *instance.parts[position]);
  if (guarantees.isUncertain()) return;
  std::string lacking;
  const auto lack = [&](std::string_view constraint) { (lacking += lacking.empty() ? "" : ", ") += constraint; };
  for (const auto& [flag, keyword] : {std::pair(Special::kReferenceTypeConstraint, "class"),
                                      std::pair(Special::kNotNullableValueTypeConstraint, "struct"),
                                      std::pair(Special::kDefaultConstructorConstraint, "new()")}) {
    if ((neededFlags & flag) != 0 && !guarantees.has(flag)) lack(keyword);
  }
  for (const Type* needed : neededTypes) {
    if (!guarantees.implies(*needed->plain)) lack(spell(*needed, item));
  }
  if (lacking.empty()) return;
  context.report(Rule::RedeclaredConstraints, item,
                 fmt::format("It uses {}, which needs 'where {} : {}'", spell(instance, item),
                             spell(*instance.parts[position], item), lacking));
}

void checkConstraintsCarriedOver(Context& context, const Item& item, const Type& type) {
  const bool isKnown = type.isNamed() && !type.parts.empty() && context.need(*type.definition, item);
  for (uint32_t i = 0; i < type.parts.size(); ++i) {
    if (isKnown && type.parts[i]->element == ElementType::Var) checkArgumentMeets(context, item, type, i);
    checkConstraintsCarriedOver(context, item, *type.parts[i]);
  }
}

}  // namespace

void checkGenericType(Context& context, const Definition& type) {
  const Item item = Item::ofType(type);
  checkArity(context, item);
  if (type.arity == 0) return;
  checkConstraintTypes(context, item);
  for (const Type* supertype : context.types().directSupertypes(context.types().ownInstance(type))) {
    checkConstraintsCarriedOver(context, item, *supertype->plain);
  }
}

void checkConstraintTypes(Context& context, const Item& typeOrMethod) {
  const metadata::TokenRange parameters = context.image().genericParamsOf(typeOrMethod.token);
  const Definition* enclosing = typeOrMethod.kind == ItemKind::Type ? typeOrMethod.type->enclosing : nullptr;
  const uint32_t reportedAlready = enclosing != nullptr && enclosing->isCompliant ? enclosing->arity : 0;
  for (uint32_t i = reportedAlready; i < parameters.size(); ++i) {
    for (const Type* constraint : constraintsOf(context, context.library(), parameters[i])) {
      if (const auto fault = whyNotCompliant(context, *constraint, typeOrMethod)) {
        context.report(
            Rule::ConstraintTypes, typeOrMethod,
            fmt::format("A constraint on {} uses {}", context.image().genericParam(parameters[i]).name, *fault));
      }
    }
  }
}

}  // namespace cilbridge::cls
