#include "runtime/types/interface_dispatch.h"

#include <algorithm>

#include "runtime/types/assignability.h"
#include "runtime/types/load_errors.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/types/virtual_table.h"

namespace cilbridge::types {

using metadata::MethodAttributes;

namespace {

bool listsInterface(Type& definition, Type& contract) {
  Module& module = *definition.module();
  const metadata::TokenRange rows = module.image().interfaceImplsOf(definition.token());
  return std::any_of(rows.begin(), rows.end(), [&](metadata::Token row) {
    return &module.resolveTypeUnchecked(module.image().interfaceImpl(row).interface,
                                        {definition.typeArguments(), {}}) == &contract;
  });
}

// Carries a method that is stated in terms of the definition of `type` over to `type`.
Method& inTermsOf(Type& type, Method& method) {
  return method.owner().substitute({type.typeArguments(), {}}).methodFor(method);
}

// ECMA-335 II.12.2, and the additions for default and static virtual methods.
class InterfaceDispatch {
 public:
  InterfaceDispatch(Type& receiver, Method& declared)
      : receiver_(receiver), declared_(declared), contract_(declared.owner()) {}

  std::vector<Method*> candidates() {
    if (Method* method = searchClasses(Rule::Declared)) return {method};
    if (Method* method = searchClasses(Rule::Relisted)) return {method};
    std::vector<Method*> defaults = searchDefaults(Match::Exact);
    if (!defaults.empty()) return defaults;
    defaults = searchDefaults(Match::Variant);
    if (!defaults.empty()) return {defaults.front()};
    if (Method* method = searchClasses(Rule::Unlisted)) return {method};
    return {};
  }

 private:
  enum class Match : uint8_t { Exact, Variant };

  // The ways in which a class supplies an implementation. The later ones only fill what is still empty.
  enum class Rule : uint8_t {
    Declared,  // by a MethodImpl, or by name in a class that introduces or lists the interface
    Relisted,  // by the name of an inherited method, in a class that lists the interface again
    Unlisted,  // by name, in a class whose abstract base left the method open
  };

  bool matches(Type& implemented, Match match) const {
    if (match == Match::Exact) return &implemented == &contract_;
    return &implemented != &contract_ && &implemented.definition() == &contract_.definition() &&
           isCompatibleWith(implemented, contract_);
  }

  // A variant match in a derived class wins over an exact one in its base.
  Method* searchClasses(Rule rule) {
    if (receiver_.isInterface() || (declared_.isStatic() && rule != Rule::Declared)) return nullptr;
    for (Type* level = receiver_.isArray() ? receiver_.baseType() : &receiver_; level != nullptr;
         level = level->baseType()) {
      for (const Match match : {Match::Exact, Match::Variant}) {
        Method* method = searchClass(*level, match, rule);
        if (method != nullptr) return method->isVirtual() ? &methodInSlot(receiver_, method->slot()) : method;
      }
    }
    return nullptr;
  }

  // Matching is done on the definition: in C<T> : I<T>, M(T) implements I<T>.M even where C<int> also has M(int).
  Method* searchClass(Type& level, Match match, Rule rule) {
    Type& definition = level.definition();
    for (Type* open : definition.interfaces()) {
      if (&open->definition() != &contract_.definition()) continue;
      if (!matches(open->substitute({level.typeArguments(), {}}), match)) continue;
      if (Method* method = mappedBy(definition, *open, rule)) return &inTermsOf(level, *method);
    }
    return nullptr;
  }

  Method* mappedBy(Type& definition, Type& open, Rule rule) {
    if (rule == Rule::Unlisted) return findByName(definition, open);
    if (rule == Rule::Relisted)
      return listsInterface(definition, open) ? findInheritedByName(definition, open) : nullptr;

    if (Method* body = findMethodImpl(definition, [&](Type& implemented) { return &implemented == &open; }))
      return body;
    if (declared_.isStatic()) return nullptr;
    Type* base = definition.baseType();
    if (base == nullptr || !hasInterface(*base, open)) return findInheritedByName(definition, open);
    Method* own = findByName(definition, open);
    return own != nullptr && listsInterface(definition, open) ? own : nullptr;
  }

  template <class Predicate>
  Method* findMethodImpl(Type& definition, const Predicate& isWanted) {
    for (const VirtualTable::InterfaceOverride& entry : definition.virtualTable().interfaceOverrides) {
      if (entry.contractDefinition != &contract_.definition() || entry.name != declared_.name()) continue;
      Method& declaration = resolveMethodImplEnd(definition, entry.row.declaration);
      if (&declaration.definition() != &declared_.definition() || !isWanted(declaration.owner())) continue;
      Method& body = resolveMethodImplEnd(definition, entry.row.body);
      checkBody(definition, body, declaration);
      return &body;
    }
    return nullptr;
  }

  static void checkBody(Type& definition, Method& body, Method& declaration) {
    if (definition.module()->assembly().isFramework()) return;
    const bool isOwn = definition.ancestorDefinedBy(body.owner().definition()) == &body.owner();
    if (!isOwn || !(body.isStatic() || body.isVirtual()) ||
        !methodSignaturesMatch(signatureViewOf(body), signatureViewOf(declaration))) {
      failBadMethod(definition, body.name(), "does not match the interface method that it implements");
    }
  }

  Method* findByName(Type& owner, Type& open) {
    for (const VirtualTable::Declared& candidate : owner.virtualTable().declared) {
      if (candidate.name != declared_.name()) continue;
      if ((candidate.attributes & MethodAttributes::kMemberAccessMask) != MethodAttributes::kPublic) continue;
      if (methodSignaturesMatch(viewIn(owner, candidate.signature), viewIn(open, signatureViewOf(declared_).blob))) {
        return &owner.method(candidate.token);
      }
    }
    return nullptr;
  }

  Method* findInheritedByName(Type& definition, Type& open) {
    for (Type* level = &definition; level != nullptr; level = level->baseType()) {
      if (Method* method = findByName(*level, open)) return method;
    }
    return nullptr;
  }

  Method* defaultOfferedBy(Type& provider, Match match) {
    if (matches(provider, match)) return declared_.isAbstract() ? nullptr : &provider.methodFor(declared_);
    if (provider.module()->image().methodImplsOf(provider.token()).empty()) return nullptr;
    Method* body = findMethodImpl(provider.definition(), [&](Type& implemented) {
      return matches(implemented.substitute({provider.typeArguments(), {}}), match);
    });
    return body != nullptr ? &inTermsOf(provider, *body) : nullptr;
  }

  // Those that no other interface's default overrides.
  std::vector<Method*> searchDefaults(Match match) {
    std::vector<Method*> offered;
    const auto consider = [&](Type& provider) {
      if (Method* method = defaultOfferedBy(provider, match)) offered.push_back(method);
    };
    if (receiver_.isInterface()) consider(receiver_);
    for (Type* provider : receiver_.interfaces()) consider(*provider);

    std::vector<Method*> mostSpecific;
    for (Method* method : offered) {
      const auto overridesIt = [&](Method* other) { return hasInterface(other->owner(), method->owner()); };
      if (std::none_of(offered.begin(), offered.end(), overridesIt)) mostSpecific.push_back(method);
    }
    return mostSpecific;
  }

  Type& receiver_;
  Method& declared_;  // without method arguments
  Type& contract_;
};

}  // namespace

bool hasInterface(Type& type, Type& contract) {
  const TypeList all = type.interfaces();
  return std::find(all.begin(), all.end(), &contract) != all.end();
}

std::vector<Method*> interfaceCandidates(Type& receiver, Method& declared) {
  return InterfaceDispatch(receiver, declared).candidates();
}

}  // namespace cilbridge::types
