#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "metadata/image.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// Finds a module's TypeDef and top-level ExportedType rows by name. Immutable.
class NameIndex {
 public:
  explicit NameIndex(const metadata::Image& image);

  // Nil if there is none. A row spelled exactly as asked wins over one that differs in case.
  metadata::Token findTopLevel(metadata::Table table, const metadata::TypeName& name, LetterCase letterCase) const;
  // A nested type's namespace is usually empty. Nothing stands for any.
  metadata::Token findNested(metadata::Token enclosing, std::optional<std::string_view> nameSpace,
                             std::string_view name, LetterCase letterCase) const;

 private:
  struct Entry {
    metadata::Token token;
    uint32_t next;  // counted from 1; 0 ends the chain
  };

  void add(metadata::Token token, std::string_view name, metadata::Token enclosing);
  size_t bucketOf(std::string_view name, metadata::Token enclosing) const;
  metadata::Token enclosingOf(metadata::Token token) const;
  metadata::Token find(metadata::Table table, metadata::Token enclosing, std::optional<std::string_view> nameSpace,
                       std::string_view name, LetterCase letterCase) const;

  const metadata::Image& image_;
  std::vector<uint32_t> buckets_;
  std::vector<Entry> entries_;
};

bool isNested(uint32_t typeAttributes);

}  // namespace cilbridge::types
