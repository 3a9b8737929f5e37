#include "cls-checker/model/item.h"

#include <algorithm>

#include "cls-checker/model/identifier.h"

namespace cilbridge::cls {

using metadata::MethodAttributes;

Item Item::ofType(const Definition& type) {
  return {ItemKind::Type, type.name, &type, type.token, type.flags, {}, type.access, type.mark, type.isCompliant};
}

Item Item::ofMethod(const Definition& owner, Token method) {
  const metadata::MethodDefRow row = owner.image().methodDef(method);
  return {ItemKind::Method, row.name, &owner, method, row.flags, row.signature, accessOf(row.flags)};
}

std::vector<Accessor> Item::methods() const {
  if (kind == ItemKind::Method) return {{0, token, type->image().methodDef(token)}};
  std::vector<Accessor> visible;
  std::copy_if(accessors.begin(), accessors.end(), std::back_inserter(visible),
               [](const Accessor& accessor) { return accessor.isVisible(); });
  return visible;
}

bool Item::hasMethod(uint32_t set, uint32_t clear) const {
  if (kind == ItemKind::Method) return (flags & (set | clear)) == set;
  return std::any_of(accessors.begin(), accessors.end(), [&](const Accessor& accessor) {
    return accessor.isVisible() && (accessor.row.flags & (set | clear)) == set;
  });
}

Members::Members(const Definition& type) {
  const metadata::Image& image = type.image();
  for (const Token field : image.fieldsOf(type.token)) {
    const metadata::FieldRow row = image.field(field);
    if (type.isEnum && (row.flags & metadata::FieldAttributes::kStatic) == 0) continue;  // value__ is rule 7's
    add({ItemKind::Field, row.name, &type, field, row.flags, row.signature, accessOf(row.flags)});
  }
  std::unordered_set<uint32_t> accessors;
  for (const Token property : image.propertiesOf(type.token)) {
    const metadata::PropertyRow row = image.property(property);
    addWithAccessors({ItemKind::Property, row.name, &type, property, row.flags, row.signature}, accessors);
  }
  for (const Token event : image.eventsOf(type.token)) {
    addWithAccessors({ItemKind::Event, image.event(event).name, &type, event}, accessors);
  }
  for (const Token token : image.methodsOf(type.token)) {
    Item method = Item::ofMethod(type, token);
    if (method.hasMethod(MethodAttributes::kVirtual)) virtualMethods_[method.name].push_back(token);
    if (!accessors.contains(token.value) && method.name != ".cctor") add(std::move(method));
  }
  for (const Token nested : type.library->nestedTypesOf(type.token))
    add(Item::ofType(type.library->definition(nested)));

  for (const Item& item : items_) {
    if (!item.isCompliant) continue;
    const auto [entry, isNew] = groupIndexes_.try_emplace(foldedName(item.name), groups_.size());
    if (isNew) groups_.emplace_back(entry->first, Group());
    groups_[entry->second].second.push_back(&item);
  }
}

void Members::add(Item item) {
  if (!isVisible(item.access) || isUnspeakable(item.name)) return;
  if (item.kind != ItemKind::Type) {
    if (const std::optional<bool> own = item.type->library->markOf(item.token)) item.mark = own;
    item.isCompliant = item.mark.value_or(item.type->isCompliant);
  }
  items_.push_back(std::move(item));
}

void Members::addWithAccessors(Item item, std::unordered_set<uint32_t>& accessors) {
  const metadata::Image& image = item.type->image();
  const metadata::TokenRange rows = image.semanticsOf(item.token);
  // Reflection still lists a property with no accessor, and rule 28 is about it.
  item.access = rows.empty() && item.kind == ItemKind::Property ? Access::Public : Access::Private;
  bool allOptOut = !rows.empty();
  for (const Token token : rows) {
    const metadata::MethodSemanticsRow row = image.methodSemantics(token);
    if (row.semantics == metadata::MethodSemanticsAttributes::kOther) continue;
    accessors.insert(row.method.value);
    const Accessor& accessor =
        item.accessors.emplace_back(Accessor{row.semantics, row.method, image.methodDef(row.method)});
    item.access = std::max(item.access, accessOf(accessor.row.flags));
    if (accessor.isVisible()) allOptOut = allOptOut && !item.type->library->markOf(row.method).value_or(true);
  }
  if (allOptOut) item.mark = false;
  add(std::move(item));
}

const Members::Group* Members::findGroup(const std::string& foldedName) const {
  const auto found = groupIndexes_.find(foldedName);
  return found == groupIndexes_.end() ? nullptr : &groups_[found->second].second;
}

const std::vector<Token>* Members::findVirtualMethods(std::string_view name) const {
  const auto found = virtualMethods_.find(name);
  return found == virtualMethods_.end() ? nullptr : &found->second;
}

}  // namespace cilbridge::cls
