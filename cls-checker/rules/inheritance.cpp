#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

using metadata::MethodAttributes;

// The methods of a type that reuse a slot, by name and signature. Hidden ones count: they may have been narrowed.
using Overriders = std::map<std::string_view, std::map<const Type*, Item>>;

Overriders findOverriders(Context& context, const Definition& type) {
  Overriders overriders;
  for (const Token token : context.image().methodsOf(type.token)) {
    const Item method = Item::ofMethod(type, token);
    if (!method.isOverride() || isUnspeakable(method.name)) continue;
    overriders[method.name].emplace(&context.typeOf(method), method);
  }
  return overriders;
}

void compareAccess(Context& context, const Item& method, const Item& overridden,
                   const std::unordered_map<uint32_t, const Item*>& associations) {
  if (method.access == overridden.access || !(isVisible(method.access) || isVisible(overridden.access))) return;
  const bool crossesAssemblies = overridden.type->library != method.type->library;
  if (crossesAssemblies && overridden.access == Access::FamOrAssem && method.access == Access::Family) return;

  const auto association = associations.find(method.token.value);
  const bool isAccessor = association != associations.end();
  const Item& item = isAccessor ? *association->second : method;
  if (!item.isCompliant || !context.library().markOf(method.token).value_or(true)) return;
  context.report(
      Rule::OverrideAccess, item,
      fmt::format("{} is {}, but overrides the {} {}", isAccessor ? fmt::format("Its accessor {}", method.name) : "It",
                  spell(method.access), spell(overridden.access), context.describe(overridden)));
}

}  // namespace

std::vector<const Type*> inheritedScopes(Context& context, const Definition& type) {
  const Type& self = context.types().ownInstance(type);
  std::vector<const Type*> scopes =
      type.isInterface() ? context.types().supertypes(self) : context.types().ancestry(self);
  std::erase_if(scopes, [&](const Type* scope) {
    return scope == &self || !context.need(*scope->definition, Item::ofType(type));
  });
  return scopes;
}

void checkSupertypes(Context& context, const Definition& type) {
  const Item item = Item::ofType(type);
  const Type& self = context.types().ownInstance(type);
  if (type.isInterface()) {
    for (const Type* base : context.types().directSupertypes(self)) {
      if (const auto fault = whyNotCompliant(context, *base, item)) {
        context.report(Rule::ImplementableInterfaces, item, "One of its base interfaces uses " + *fault);
      }
    }
  } else if (const Type* base = context.types().baseOf(self)) {
    if (const auto fault = whyNotCompliant(context, *base, item)) {
      context.report(Rule::CompliantBase, item, "Its base class uses " + *fault);
    }
  }
}

void checkOverrides(Context& context, const Definition& type) {
  Overriders overriders = findOverriders(context, type);
  if (overriders.empty() || type.isInterface()) return;
  std::unordered_map<uint32_t, const Item*> associations;
  for (const Item& member : context.membersOf(type).items()) {
    for (const Accessor& accessor : member.accessors) associations.emplace(accessor.token.value, &member);
  }

  for (const Type* scope : inheritedScopes(context, type)) {
    const Definition& base = *scope->definition;
    for (auto& [name, pending] : overriders) {
      const std::vector<Token>* candidates = context.membersOf(base).findVirtualMethods(name);
      if (candidates == nullptr || pending.empty()) continue;
      for (const Token candidate : *candidates) {
        const Item overridden = Item::ofMethod(base, candidate);
        const auto match =
            pending.extract(&context.types().ofSignature(*base.library, overridden.signature, scope->parts));
        if (!match.empty()) compareAccess(context, match.mapped(), overridden, associations);
      }
    }
  }
}

void checkBurdenOnImplementers(Context& context, const Item& member) {
  const bool isInInterface = member.type->isInterface();
  if (!member.isCompliant) {
    if (!member.hasMethod(MethodAttributes::kAbstract)) return;
    context.report(isInInterface ? Rule::ImplementableInterfaces : Rule::ImplementableClasses, member,
                   "It is abstract and marked CLSCompliant(false), in a compliant type");
  } else if (isInInterface && member.kind == ItemKind::Field) {
    context.report(Rule::NoInterfaceStatics, member, "It is a field of an interface");
  } else if (isInInterface && member.hasMethod(MethodAttributes::kStatic, MethodAttributes::kVirtual)) {
    context.report(Rule::NoInterfaceStatics, member, "It is a static member of an interface, and not virtual");
  }
}

}  // namespace cilbridge::cls
