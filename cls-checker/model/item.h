#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "cls-checker/model/library.h"

namespace cilbridge::cls {

enum class ItemKind : uint8_t { Assembly, Namespace, Type, Field, Method, Property, Event };

struct Accessor {
  uint32_t semantics;  // MethodSemanticsAttributes
  Token token;
  metadata::MethodDefRow row;

  bool isVisible() const { return cls::isVisible(accessOf(row.flags)); }
  bool has(uint32_t flag) const { return (row.flags & flag) != 0; }
};

// Something that a finding can be about. An accessor is part of its property or event, and no item itself.
struct Item {
  ItemKind kind;
  std::string_view name;             // a namespace's is dotted
  const Definition* type = nullptr;  // the type itself, or the one that declares the member
  Token token;
  uint32_t flags = 0;
  metadata::Blob signature;  // of a field, method or property
  Access access = Access::Public;
  std::optional<bool> mark;
  bool isCompliant = true;
  std::vector<Accessor> accessors;

  static Item ofType(const Definition& type);
  static Item ofMethod(const Definition& owner, Token method);

  bool isConstructor() const { return kind == ItemKind::Method && name == ".ctor"; }
  // The method itself, or the visible accessors.
  std::vector<Accessor> methods() const;
  // Whether one of those has all of `set` and none of `clear` among its flags.
  bool hasMethod(uint32_t set, uint32_t clear = 0) const;
  bool isOverride() const {
    return hasMethod(metadata::MethodAttributes::kVirtual, metadata::MethodAttributes::kNewSlot);
  }
};

// What a type shows to other assemblies, with its nested types, and without what has an unspeakable name.
class Members {
 public:
  explicit Members(const Definition& type);
  Members(const Members&) = delete;
  Members& operator=(const Members&) = delete;

  const std::vector<Item>& items() const { return items_; }
  // The compliant items of each folded name, in the order of declaration.
  using Group = std::vector<const Item*>;
  const std::vector<std::pair<std::string, Group>>& groups() const { return groups_; }
  const Group* findGroup(const std::string& foldedName) const;
  // Hidden ones too.
  const std::vector<Token>* findVirtualMethods(std::string_view name) const;

 private:
  void add(Item item);
  void addWithAccessors(Item item, std::unordered_set<uint32_t>& accessors);

  std::vector<Item> items_;
  std::vector<std::pair<std::string, Group>> groups_;
  std::unordered_map<std::string, size_t> groupIndexes_;
  std::unordered_map<std::string_view, std::vector<Token>> virtualMethods_;
};

}  // namespace cilbridge::cls
