#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "metadata/image.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// Finds a module's TypeDef and top-level ExportedType rows by name. That of a growing image starts empty.
class NameIndex {
 public:
  explicit NameIndex(const metadata::Image& image);

  void addLater(metadata::Token typeDef);  // not while another thread searches

  // Nil if there is none. A row spelled exactly as asked wins over one that differs in case.
  // The namespace may be left open for a nested type, whose namespace is usually empty.
  metadata::Token find(metadata::Table table, metadata::Token enclosing, std::optional<std::string_view> nameSpace,
                       std::string_view name, LetterCase letterCase) const;

 private:
  struct Entry {
    metadata::Token token;
    uint32_t hash;
    uint32_t next;  // counted from 1; 0 ends the chain
  };

  void add(metadata::Token token, uint32_t hash);
  metadata::Token enclosingOf(metadata::Token token) const;

  const metadata::Image& image_;
  std::vector<uint32_t> buckets_;
  std::vector<Entry> entries_;
};

bool isNested(uint32_t typeAttributes);

}  // namespace cilbridge::types
