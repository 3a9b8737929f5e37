#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "findings/check.h"
#include "metadata/attributes.h"
#include "metadata/image.h"

// The checker's view of assemblies. It reads metadata and loads no types, because the type system refuses some of
// what the rules must report, and because a reference assembly has its own System.Object.
namespace cilbridge::cls {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;

class Libraries;
class Library;

// In the order of ECMA-335 II.23.1.10.
enum class Access : uint8_t { CompilerControlled, Private, FamAndAssem, Assembly, Family, FamOrAssem, Public };

inline Access accessOf(uint32_t fieldOrMethodFlags) {
  return std::min(static_cast<Access>(fieldOrMethodFlags & metadata::MethodAttributes::kMemberAccessMask),
                  Access::Public);
}
inline bool isVisible(Access access) { return access >= Access::Family; }
inline bool isProtected(Access access) { return access == Access::Family || access == Access::FamOrAssem; }
// Compilers give such names to what no source is meant to spell.
inline bool isUnspeakable(std::string_view name) { return name.starts_with('<'); }

// A type definition, or what a reference tells of one that cannot be found.
struct Definition {
  Library* library = nullptr;  // null if it is missing
  std::string missingFrom;     // then the assembly that should have it
  bool isAssemblyMissing = false;
  Token token;
  const Definition* enclosing = nullptr;
  std::string_view typeNamespace;
  std::string_view name;
  uint32_t flags = 0;
  uint32_t arity = 0;
  uint32_t nestingDepth = 0;
  Access access = Access::Public;
  std::optional<bool> mark;  // its own CLSCompliant attribute
  bool isCompliant = false;
  bool isVisible = true;  // at every level of nesting
  bool isUnspeakable = false;
  bool isValueType = false;
  bool isEnum = false;

  bool isMissing() const { return library == nullptr; }
  bool isInterface() const { return (flags & metadata::TypeAttributes::kInterface) != 0; }
  bool isSystem(std::string_view wanted) const { return name == wanted && typeNamespace == "System"; }
  const metadata::Image& image() const;
};

class Library {
 public:
  // `isChecked` makes it count as compliant if it has no mark.
  Library(Libraries& libraries, const metadata::Image& image, bool isChecked);

  const metadata::Image& image() const { return image_; }
  std::string_view name() const { return name_; }
  std::optional<bool> mark() const { return mark_; }
  bool isCompliant() const { return mark_.value_or(isChecked_); }
  std::optional<bool> markOf(Token item) const;

  const Definition& definition(Token typeDefOrRef, uint32_t depth = 0);
  const std::vector<Token>& nestedTypesOf(Token typeDef);
  // A top-level TypeDef, the AssemblyRef that the name is forwarded to, or nil.
  Token lookUp(const metadata::TypeName& name);
  const Definition& findNested(const Definition& enclosing, std::string_view name);

 private:
  struct NameKey {
    uint32_t enclosingRow;
    metadata::TypeName name;

    bool operator==(const NameKey&) const = default;
  };
  struct NameHash {
    size_t operator()(const NameKey& key) const {
      const std::hash<std::string_view> hash;
      return hash(key.name.name) + 3 * hash(key.name.typeNamespace) + key.enclosingRow;
    }
  };

  Definition readDefinition(Token token, uint32_t depth);
  const Definition& resolveReference(Token token, uint32_t depth);
  void indexNames();
  void checkDepth(uint32_t depth) const;

  Libraries& libraries_;
  const metadata::Image& image_;
  std::string_view name_;
  bool isChecked_;
  std::optional<bool> mark_;
  std::vector<std::unique_ptr<Definition>> definitions_;
  std::vector<const Definition*> references_;
  std::unordered_map<NameKey, Token, NameHash> names_;
  std::unordered_map<uint32_t, std::vector<Token>> nestedTypes_;
  bool isIndexed_ = false;
};

// The checked assembly and those that it leads to.
class Libraries {
 public:
  explicit Libraries(findings::Subject& subject);

  Library& checked() { return checked_; }
  // Follows forwarders. The names must outlive the result.
  const Definition& find(std::string_view assembly, const metadata::TypeName& name);
  // "Ns.Outer+Inner, Assembly, Version=...", as an attribute of the checked assembly names an enum.
  const Definition& findByReflectionName(std::string_view text);
  const Definition& missing(std::string_view assembly, bool isAssemblyMissing, const Definition* enclosing,
                            const metadata::TypeName& name);

 private:
  Library* library(std::string_view simpleName, findings::Search search);

  Library checked_;
  findings::Subject& subject_;
  std::map<const metadata::Image*, Library> referenced_;
  std::map<std::tuple<std::string_view, const Definition*, std::string_view, std::string_view>, Definition> missing_;
};

inline const metadata::Image& Definition::image() const { return library->image(); }

}  // namespace cilbridge::cls
