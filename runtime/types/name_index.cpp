#include "runtime/types/name_index.h"

#include <bit>

#include "metadata/attributes.h"
#include "metadata/text.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

bool isNested(uint32_t typeAttributes) {
  return (typeAttributes & metadata::TypeAttributes::kVisibilityMask) >= metadata::TypeAttributes::kNestedPublic;
}

NameIndex::NameIndex(const metadata::Image& image) : image_(image) {
  const size_t count = size_t{image.rowCount(Table::TypeDef)} + image.rowCount(Table::ExportedType);
  buckets_.resize(std::bit_ceil(count + 1));
  entries_.reserve(count);

  std::vector<Token> enclosing(image.rowCount(Table::TypeDef) + 1);
  for (const Token token : image.rows(Table::NestedClass)) {
    const metadata::NestedClassRow row = image.nestedClass(token);
    if (image.contains(row.nested)) enclosing[row.nested.row()] = row.enclosing;
  }
  for (const Token token : image.rows(Table::TypeDef)) add(token, image.typeName(token).name, enclosing[token.row()]);
  // A nested type is forwarded along with the type that encloses it.
  for (const Token token : image.rows(Table::ExportedType)) {
    const metadata::ExportedTypeRow row = image.exportedType(token);
    if (row.implementation.table() != Table::ExportedType) add(token, row.name, {});
  }
}

void NameIndex::add(Token token, std::string_view name, Token enclosing) {
  uint32_t& bucket = buckets_[bucketOf(name, enclosing)];
  entries_.push_back({token, bucket});
  bucket = static_cast<uint32_t>(entries_.size());
}

// Blind to case, so that one table serves both kinds of look-up.
size_t NameIndex::bucketOf(std::string_view name, Token enclosing) const {
  constexpr uint32_t kMultiplier = 33;
  constexpr uint32_t kLowerCaseBit = 0x20;
  uint32_t hash = enclosing.row();
  for (const char letter : name) hash = hash * kMultiplier + (static_cast<uint8_t>(letter) | kLowerCaseBit);
  return hash & (buckets_.size() - 1);
}

Token NameIndex::enclosingOf(Token token) const {
  return token.table() == Table::TypeDef ? image_.enclosingTypeOf(token) : Token{};
}

Token NameIndex::find(Table table, Token enclosing, std::optional<std::string_view> nameSpace, std::string_view name,
                      LetterCase letterCase) const {
  Token inexact;
  for (uint32_t at = buckets_[bucketOf(name, enclosing)]; at != 0; at = entries_[at - 1].next) {
    const Token token = entries_[at - 1].token;
    if (token.table() != table) continue;
    const metadata::TypeName found = image_.typeName(token);
    const metadata::TypeName wanted{nameSpace.value_or(found.typeNamespace), name};
    const bool isExact = found == wanted;
    const bool isClose = letterCase == LetterCase::Ignored && equalsIgnoringCase(found.name, wanted.name) &&
                         equalsIgnoringCase(found.typeNamespace, wanted.typeNamespace);
    if (!(isExact || isClose) || enclosingOf(token).row() != enclosing.row()) continue;
    if (isExact) return token;
    inexact = token;
  }
  return inexact;
}

Token NameIndex::findTopLevel(Table table, const metadata::TypeName& name, LetterCase letterCase) const {
  return find(table, {}, name.typeNamespace, name.name, letterCase);
}

Token NameIndex::findNested(Token enclosing, std::optional<std::string_view> nameSpace, std::string_view name,
                            LetterCase letterCase) const {
  return find(Table::TypeDef, enclosing, nameSpace, name, letterCase);
}

}  // namespace cilbridge::types
