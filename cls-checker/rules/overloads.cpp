#include <algorithm>

#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

struct Overload {
  const Item* item;
  const Type* signature;  // plain
  bool isInherited;
};

bool isConversionOperator(const Item& item) {
  return item.name == "op_Implicit" || item.name == "op_Explicit" || item.name == "op_CheckedExplicit";
}

const Type& passedType(const Type& parameter) {
  return parameter.element == ElementType::ByRef ? parameter.inner() : parameter;
}

bool isJagged(const Type& type) { return type.isArray() && type.inner().isArray(); }

bool takesJaggedArray(const Overload& overload) {
  const TypeList parameters = overload.signature->parameters();
  return std::any_of(parameters.begin(), parameters.end(), [](const Type* p) { return isJagged(passedType(*p)); });
}

// For two overloads that agree in all but their array parameters.
bool namedElementsTellApart(const Overload& left, const Overload& right) {
  for (size_t i = 0; i < left.signature->parameters().size(); ++i) {
    const Type& a = passedType(*left.signature->parameters()[i]);
    const Type& b = passedType(*right.signature->parameters()[i]);
    if (a.isArray() && !isJagged(a) && !isJagged(b) && &a.inner() != &b.inner()) return true;
  }
  return false;
}

// The methods, or the properties, of one name. Each is filed under ever coarser views of its parameters, and clashes
// with the first that shares a view.
class OverloadSet {
 public:
  explicit OverloadSet(Context& context) : context_(context) {}

  void add(const Overload& overload) {
    const Overload* same = file(View::Exact, overload);
    const Overload* byValue = file(View::ByValue, overload);
    const Overload* anyRank = file(View::AnyRank, overload);
    const Overload* anyArray = fileByArrays(overload);
    if (overload.isInherited) return;
    if (same != nullptr) {
      if (!same->isInherited) reportSameParameters(overload, *same);  // otherwise it hides or overrides
    } else if (byValue != nullptr) {
      report(Rule::Overloads, overload, *byValue, "passing by reference");
    } else if (anyRank != nullptr) {
      report(Rule::Arrays, overload, *anyRank, "the rank of an array");
    } else if (anyArray != nullptr) {
      report(Rule::Arrays, overload, *anyArray, "an array of arrays");
    }
  }

 private:
  enum class View : uint8_t { Exact, ByValue, AnyRank, AnyArray };
  struct ArrayOverloads {
    std::vector<Overload> all;
    std::vector<Overload> jagged;
  };

  const Type* keyOf(View view, const Overload& overload) {
    Types& types = context_.types();
    Type key{.element = ElementType::FnPtr, .number = overload.signature->number};
    if (isConversionOperator(*overload.item)) key.parts.push_back(&overload.signature->result());
    for (const Type* parameter : overload.signature->parameters()) {
      const Type* seen = view == View::Exact ? parameter : &passedType(*parameter);
      if (view >= View::AnyRank && seen->isArray()) {
        const Type& element = view == View::AnyRank ? seen->inner() : types.intern({ElementType::Void});
        seen = &types.intern({.element = ElementType::SzArray, .parts = {&element}});
      }
      key.parts.push_back(seen);
    }
    return &types.intern(std::move(key));
  }

  // Returns the earlier overload with this view, if there is one. A declared one displaces an inherited one.
  const Overload* file(View view, const Overload& overload) {
    const auto [entry, isNew] = filed_.try_emplace({view, keyOf(view, overload), overload.isInherited}, overload);
    if (!isNew) return &entry->second;
    const auto inherited = filed_.find({view, std::get<const Type*>(entry->first), true});
    return inherited == filed_.end() || inherited == entry ? nullptr : &inherited->second;
  }

  const Overload* fileByArrays(const Overload& overload) {
    ArrayOverloads& peers = byArrays_[keyOf(View::AnyArray, overload)];
    const bool hasJagged = takesJaggedArray(overload);
    const std::vector<Overload>& rivals = hasJagged ? peers.all : peers.jagged;
    const size_t earlier = rivals.size();
    peers.all.push_back(overload);
    if (hasJagged) peers.jagged.push_back(overload);
    for (size_t i = 0; i < earlier && !overload.isInherited; ++i) {
      if (!namedElementsTellApart(overload, rivals[i])) return &rivals[i];
    }
    return nullptr;
  }

  void reportSameParameters(const Overload& overload, const Overload& other) {
    if (&overload.signature->result() == &other.signature->result()) {
      return report(Rule::Overloads, overload, other, "custom modifiers, bounds or the calling convention");
    }
    context_.report(Rule::DistinctNames, *overload.item,
                    fmt::format("It returns {}, and an overload with the same parameters returns {}",
                                spell(overload.signature->result(), *overload.item),
                                spell(other.signature->result(), *other.item)));
  }

  void report(Rule rule, const Overload& overload, const Overload& other, std::string_view difference) {
    context_.report(rule, *overload.item,
                    fmt::format("It differs from {}{} only in {}", other.isInherited ? "the inherited " : "",
                                context_.describe(*other.item), difference));
  }

  Context& context_;
  std::map<std::tuple<View, const Type*, bool>, Overload> filed_;
  std::unordered_map<const Type*, ArrayOverloads> byArrays_;
};

bool canBeOverloaded(const Item& item) { return item.kind == ItemKind::Method || item.kind == ItemKind::Property; }

void checkOverloadGroup(Context& context, const std::vector<const Type*>& scopes, const std::string& folded,
                        const Members::Group& group) {
  std::vector<std::pair<const Item*, const Type*>> inherited;
  for (const Type* scope : scopes) {
    const Members::Group* items = context.membersOf(*scope->definition).findGroup(folded);
    if (items == nullptr || group.front()->isConstructor()) continue;
    for (const Item* item : *items) inherited.emplace_back(item, scope);
  }
  if (group.size() + inherited.size() == 1) return;

  std::map<std::pair<ItemKind, std::string_view>, OverloadSet> sets;
  const auto add = [&](const Item& item, const Type* scope) {
    if (!canBeOverloaded(item)) return;
    const TypeList arguments = scope != nullptr ? TypeList(scope->parts) : TypeList();
    const Type& signature = context.types().ofSignature(*item.type->library, item.signature, arguments);
    sets.try_emplace({item.kind, item.name}, context).first->second.add({&item, signature.plain, scope != nullptr});
  };
  for (const auto& [item, scope] : inherited) add(*item, scope);
  for (const Item* item : group) add(*item, nullptr);
}

}  // namespace

void checkOverloads(Context& context, const Definition& type) {
  const std::vector<const Type*> scopes = inheritedScopes(context, type);
  for (const auto& [folded, group] : context.membersOf(type).groups())
    checkOverloadGroup(context, scopes, folded, group);
}

}  // namespace cilbridge::cls
