#include <algorithm>

#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

using Flags = metadata::MethodAttributes;
using Role = metadata::MethodSemanticsAttributes;

std::string_view prefixOf(const Accessor& accessor) {
  switch (accessor.semantics) {
    case Role::kGetter: return "get_";
    case Role::kSetter: return "set_";
    case Role::kAddOn: return "add_";
    case Role::kRemoveOn: return "remove_";
    default: return "raise_";
  }
}

const Accessor* findAccessor(const Item& item, uint32_t role) {
  const auto found = std::find_if(item.accessors.begin(), item.accessors.end(),
                                  [&](const Accessor& accessor) { return accessor.semantics == role; });
  return found == item.accessors.end() ? nullptr : &*found;
}

void checkAccessorNames(Context& context, const Item& item, Rule specialNameRule, Rule namingRule) {
  for (const Accessor& accessor : item.methods()) {
    if (!accessor.has(Flags::kSpecialName)) {
      context.report(specialNameRule, item,
                     fmt::format("Its accessor {} is not marked specialname", accessor.row.name));
    }
    const std::string expected = fmt::format("{}{}", prefixOf(accessor), item.name);
    if (accessor.row.name != expected) {
      context.report(namingRule, item, fmt::format("Its accessor {} is not called {}", accessor.row.name, expected));
    }
  }
}

// An accessor that implements an interface is `virtual final`, which a consumer cannot tell from a plain one.
void checkAccessorKinds(Context& context, const Item& property) {
  if (property.hasMethod(Flags::kStatic) && property.hasMethod(0, Flags::kStatic)) {
    context.report(Rule::UniformAccessors, property, "One accessor is static and another is not");
  } else if (property.hasMethod(Flags::kVirtual, Flags::kFinal) && property.hasMethod(0, Flags::kVirtual)) {
    context.report(Rule::UniformAccessors, property, "One accessor is virtual and another is not");
  }
}

void checkPropertySignatures(Context& context, const Item& property) {
  const Type& declared = *context.typeOf(property).plain;
  const TypeList indexes = declared.parameters();
  if (std::any_of(indexes.begin(), indexes.end(), [](const Type* t) { return t->element == ElementType::ByRef; })) {
    context.report(Rule::PropertySignatures, property, "It takes an index by reference");
  }
  for (const Accessor& accessor : property.methods()) {
    std::vector<const Type*> expected = declared.parts;
    if (accessor.semantics == Role::kSetter) {
      expected.push_back(&declared.result());
      expected.front() = &context.types().intern({ElementType::Void});
    }
    if (context.signatureOf(accessor).plain->parts == expected) continue;
    context.report(Rule::PropertySignatures, property,
                   fmt::format("Its accessor {} does not agree with its indexes and its type, {}", accessor.row.name,
                               spell(declared.result(), property)));
  }
}

void checkHandlerType(Context& context, const Item& event) {
  const Type& handler = *context.typeOf(event).plain;
  if (!context.derivesFromSystem(handler, "Delegate", event).value_or(true)) {
    context.report(Rule::EventSignatures, event, fmt::format("Its type, {}, is not a delegate", spell(handler, event)));
  }
  for (const Accessor& accessor : event.methods()) {
    const TypeList parameters = context.signatureOf(accessor).plain->parameters();
    if (accessor.semantics == Role::kFire || (parameters.size() == 1 && parameters.front() == &handler)) continue;
    context.report(
        Rule::EventSignatures, event,
        fmt::format("Its accessor {} does not take exactly one {}", accessor.row.name, spell(handler, event)));
  }
}

}  // namespace

void checkProperty(Context& context, const Item& property) {
  if (property.accessors.empty()) context.report(Rule::PropertyNames, property, "It has no accessor");
  checkAccessorNames(context, property, Rule::PropertySpecialName, Rule::PropertyNames);
  checkAccessorKinds(context, property);
  checkPropertySignatures(context, property);
}

void checkEvent(Context& context, const Item& event) {
  checkAccessorNames(context, event, Rule::EventSpecialName, Rule::EventNames);
  checkHandlerType(context, event);
  const Accessor* add = findAccessor(event, Role::kAddOn);
  const Accessor* remove = findAccessor(event, Role::kRemoveOn);
  if ((add == nullptr) != (remove == nullptr)) {
    context.report(Rule::EventPairs, event, add == nullptr ? "It has no add accessor" : "It has no remove accessor");
  } else if (add != nullptr && accessOf(add->row.flags) != accessOf(remove->row.flags)) {
    context.report(Rule::EventAccess, event,
                   fmt::format("Its add accessor is {} and its remove accessor {}", spell(accessOf(add->row.flags)),
                               spell(accessOf(remove->row.flags))));
  }
}

}  // namespace cilbridge::cls
