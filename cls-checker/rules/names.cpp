#include <algorithm>
#include <deque>

#include "cls-checker/model/identifier.h"
#include "cls-checker/rules/rules.h"

namespace cilbridge::cls {
namespace {

void checkIdentifier(Context& context, const Item& item, std::string_view identifier) {
  if (const auto fault = identifierFault(identifier)) context.report(Rule::Identifiers, item, "Its name " + *fault);
}

void reportCaseClash(Context& context, const Item& item, const Item& other, std::string_view relation) {
  context.report(Rule::Identifiers, item,
                 fmt::format("Its name differs only in letter case or Unicode form from that of {}{}", relation,
                             context.describe(other)));
}

void checkSharedName(Context& context, const Item& item, const Item& first) {
  if (item.kind != first.kind) {
    context.report(
        Rule::DistinctKinds, item,
        fmt::format("This {} shares its name with the {} {}", spell(item.kind), spell(first.kind), dottedName(first)));
  } else if (item.kind == ItemKind::Field || item.kind == ItemKind::Type) {
    context.report(Rule::DistinctNames, item, fmt::format("Another {} has the same name", spell(item.kind)));
  } else if (item.kind == ItemKind::Event) {
    context.report(Rule::OnlyMethodsOverloaded, item, "Another event has the same name");
  }
}

// The group shares a folded name. Returns the first item of each spelling.
Members::Group checkGroup(Context& context, const Members::Group& group) {
  if (group.size() == 1) return group;
  Members::Group spellings;
  std::map<std::string, const Item*> firstBySpelling;
  for (const Item* item : group) {
    const bool isTopLevel = item->kind == ItemKind::Type && item->type->enclosing == nullptr;
    const bool hasNamespace = isTopLevel && !item->type->typeNamespace.empty();
    const auto [entry, isNew] = firstBySpelling.try_emplace(
        hasNamespace ? fmt::format("{}.{}", item->type->typeNamespace, item->name) : std::string(item->name), item);
    if (!isNew) {
      checkSharedName(context, *item, *entry->second);
      continue;
    }
    if (!spellings.empty()) reportCaseClash(context, *item, *spellings.front(), "");
    spellings.push_back(item);
  }
  return spellings;
}

// Then the name is not its author's choice. F# leaves `newslot` off new virtual methods, so the flags do not tell.
bool overridesName(Context& context, const std::vector<const Type*>& scopes, const Item& item) {
  if (!item.isOverride()) return false;
  const std::string_view method = item.methods().front().row.name;
  return std::any_of(scopes.begin(), scopes.end(), [&](const Type* scope) {
    return context.membersOf(*scope->definition).findVirtualMethods(method) != nullptr;
  });
}

const Item* findOtherSpelling(Context& context, const std::vector<const Type*>& scopes, const std::string& folded,
                              const Item& item) {
  for (const Type* scope : scopes) {
    const Members::Group* inherited = context.membersOf(*scope->definition).findGroup(folded);
    if (inherited == nullptr) continue;
    for (const Item* other : *inherited) {
      if (other->name != item.name) return other;
    }
  }
  return nullptr;
}

// Namespaces and top-level types, grouped by their folded names within the namespace that holds them.
class TopLevelScope {
 public:
  explicit TopLevelScope(Context& context) : context_(context) {}

  void addType(const Definition& type) {
    const std::string_view whole = type.typeNamespace;
    for (size_t start = 0; start <= whole.size() && !whole.empty() && !namespaces_.contains(whole);) {
      const size_t end = std::min(whole.find('.', start), whole.size());
      if (namespaces_.insert(whole.substr(0, end)).second) {
        add({ItemKind::Namespace, whole.substr(0, end)}, whole.substr(0, start == 0 ? 0 : start - 1),
            whole.substr(start, end - start));
      }
      start = end + 1;
    }
    add(Item::ofType(type), whole, type.name);
  }

  void checkClashes() {
    for (const auto& entry : groups_) checkGroup(context_, entry.second);
  }

 private:
  void add(Item item, std::string_view parent, std::string_view name) {
    checkIdentifier(context_, item, item.kind == ItemKind::Type ? withoutArity(name) : name);
    groups_[{parent, foldedName(name)}].push_back(&items_.emplace_back(std::move(item)));
  }

  Context& context_;
  std::deque<Item> items_;
  std::set<std::string_view> namespaces_;
  std::map<std::pair<std::string_view, std::string>, Members::Group> groups_;
};

}  // namespace

void checkTopLevelNames(Context& context, const std::vector<const Definition*>& types) {
  TopLevelScope scope(context);
  for (const Definition* type : types) scope.addType(*type);
  scope.checkClashes();
}

void checkMemberNames(Context& context, const Definition& type) {
  const std::vector<const Type*> scopes = inheritedScopes(context, type);
  for (const auto& [folded, group] : context.membersOf(type).groups()) {
    for (const Item* item : checkGroup(context, group)) {
      if (item->isConstructor() || overridesName(context, scopes, *item)) continue;
      checkIdentifier(context, *item, item->kind == ItemKind::Type ? withoutArity(item->name) : item->name);
      if (const Item* other = findOtherSpelling(context, scopes, folded, *item)) {
        reportCaseClash(context, *item, *other, "the inherited ");
      }
    }
  }
}

}  // namespace cilbridge::cls
