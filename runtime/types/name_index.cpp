#include "runtime/types/name_index.h"

#include <bit>
#include <cstring>
#include <utility>

#include "metadata/attributes.h"
#include "metadata/text.h"

namespace cilbridge::types {

using metadata::Table;
using metadata::Token;

namespace {

// Blind to case, so that one table serves both kinds of look-up.
uint32_t hashOfName(const metadata::TypeName& name, Token enclosing) {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  constexpr uint64_t kLowerCaseBits = 0x2020202020202020;
  uint64_t hash = enclosing.row();
  const auto mix = [&](uint64_t letters) { hash = std::rotl((hash ^ (letters | kLowerCaseBits)) * kMultiplier, 32); };
  for (std::string_view rest : {enclosing.isNil() ? name.typeNamespace : std::string_view(), name.name}) {
    for (uint64_t letters = 0; rest.size() >= sizeof letters; rest.remove_prefix(sizeof letters)) {
      std::memcpy(&letters, rest.data(), sizeof letters);
      mix(letters);
    }
    for (const char letter : rest) mix(static_cast<uint8_t>(letter));
  }
  return static_cast<uint32_t>(hash * kMultiplier >> 32);
}

}  // namespace

bool isNested(uint32_t typeAttributes) {
  return (typeAttributes & metadata::TypeAttributes::kVisibilityMask) >= metadata::TypeAttributes::kNestedPublic;
}

NameIndex::NameIndex(const metadata::Image& image) : image_(image), buckets_(1) {
  if (image.growth() != nullptr) return;
  const size_t count = size_t{image.rowCount(Table::TypeDef)} + image.rowCount(Table::ExportedType);
  buckets_.resize(std::bit_ceil(count + 1));
  entries_.reserve(count);

  std::vector<Token> enclosing(image.rowCount(Table::TypeDef) + 1);
  for (const Token token : image.rows(Table::NestedClass)) {
    const metadata::NestedClassRow row = image.nestedClass(token);
    if (image.contains(row.nested)) enclosing[row.nested.row()] = row.enclosing;
  }
  for (const Token token : image.rows(Table::TypeDef)) {
    add(token, hashOfName(image.typeName(token), enclosing[token.row()]));
  }
  // A nested type is forwarded along with the type that encloses it.
  for (const Token token : image.rows(Table::ExportedType)) {
    const metadata::ExportedTypeRow row = image.exportedType(token);
    if (row.implementation.table() != Table::ExportedType) add(token, hashOfName({row.typeNamespace, row.name}, {}));
  }
}

void NameIndex::add(Token token, uint32_t hash) {
  uint32_t& bucket = buckets_[hash & (buckets_.size() - 1)];
  entries_.push_back({token, hash, bucket});
  bucket = static_cast<uint32_t>(entries_.size());
}

void NameIndex::addLater(Token typeDef) {
  if (entries_.size() == buckets_.size()) {
    buckets_.assign(2 * buckets_.size(), 0);
    for (const Entry& entry : std::exchange(entries_, {})) add(entry.token, entry.hash);
  }
  add(typeDef, hashOfName(image_.typeName(typeDef), enclosingOf(typeDef)));
}

Token NameIndex::enclosingOf(Token token) const {
  return token.table() == Table::TypeDef ? image_.enclosingTypeOf(token) : Token{};
}

Token NameIndex::find(Table table, Token enclosing, std::optional<std::string_view> nameSpace, std::string_view name,
                      LetterCase letterCase) const {
  const uint32_t hash = hashOfName({nameSpace.value_or(""), name}, enclosing);
  Token inexact;
  for (uint32_t at = buckets_[hash & (buckets_.size() - 1)]; at != 0; at = entries_[at - 1].next) {
    const Token token = entries_[at - 1].token;
    if (token.table() != table || entries_[at - 1].hash != hash) continue;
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

}  // namespace cilbridge::types
