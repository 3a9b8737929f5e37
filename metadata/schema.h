#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "metadata/token.h"

// The columns of each table (ECMA-335 II.22) and the coded indexes (II.24.2.6).
namespace cilbridge::metadata {

// Stands for a tag that a coded index does not use.
constexpr auto kNoTable = static_cast<Table>(0xFF);
constexpr size_t kMaxColumns = 9;

struct Column {
  enum class Kind : uint8_t { None, U16, U32, String, Guid, Blob, Index, List };

  Kind kind = Kind::None;
  // Of an Index or List: the tables it can point to, by tag. A simple index is a coded index with no tag bits.
  uint8_t tagBits = 0;
  std::span<const Table> targets;
};

struct TableSchema {
  std::string_view name;
  std::array<Column, kMaxColumns> columns;
  // The column by which the rows of an owner are looked up.
  std::optional<uint8_t> keyColumn;
};

const TableSchema& schemaOf(Table table);

// A table whose rows are owned in runs, each starting at the row that an owner's list column names.
struct MemberList {
  Table member;
  Table pointer;  // if it has rows, the list column counts in it instead (uncompressed metadata only)
  Table owner;
  uint8_t column;
};

inline constexpr std::array<MemberList, 5> kMemberLists = {{
    {Table::Field, Table::FieldPtr, Table::TypeDef, 4},
    {Table::MethodDef, Table::MethodPtr, Table::TypeDef, 5},
    {Table::Param, Table::ParamPtr, Table::MethodDef, 5},
    {Table::Event, Table::EventPtr, Table::EventMap, 1},
    {Table::Property, Table::PropertyPtr, Table::PropertyMap, 1},
}};

// Null if the table is not owned in that way.
constexpr const MemberList* memberListOf(Table member) {
  for (const MemberList& list : kMemberLists) {
    if (list.member == member) return &list;
  }
  return nullptr;
}

}  // namespace cilbridge::metadata
