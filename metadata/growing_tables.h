#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "metadata/arena.h"
#include "metadata/blob.h"
#include "metadata/method_body.h"
#include "metadata/schema.h"
#include "metadata/token.h"

namespace cilbridge::metadata {

// The metadata of a module that is still being written. Any thread may add to it while others read it through an
// Image: whatever a reader has been given stays valid. Tokens are checked, and a bad one throws BadImage.
//
// Every cell is 32 bits wide. An index is a whole token; a string, blob or GUID is the number of an entry in the one
// heap; an RVA is the number of a method body or of a field's data. There are no list columns: see addMember.
class GrowingTables {
 public:
  using Value = std::variant<uint32_t, Token, std::string_view, Blob>;
  using Row = std::initializer_list<Value>;  // in the order of ECMA-335 II.22

  GrowingTables();

  Token add(Table table, Row values);
  // A Field, MethodDef, Param, Event or Property, at the end of its owner's list.
  Token addMember(Table table, Token owner, Row values);
  // The same token for the same values.
  Token intern(Table table, Row values);
  // For a table that has at most one row for each key: adds the row, or replaces the one with its key.
  Token put(Table table, Row values);
  void set(Token row, size_t column, const Value& value);
  void changeBits(Token row, size_t column, uint32_t cleared, uint32_t added);

  Token addUserString(std::u16string_view text);
  // Both copy the bytes, and return an RVA. Data is filled up with zeros to `size`.
  uint32_t addBody(MethodBody body);
  uint32_t addData(Blob start, size_t size);

  uint32_t rowCount(Table table) const;
  uint32_t cell(Token row, size_t column) const;
  Blob heapEntry(uint32_t number) const;  // followed by a NUL
  MethodBody body(uint32_t rva) const;
  Blob data(uint32_t rva, uint32_t size) const;
  // The rows of `table` that are keyed by `owner` or are its members. For TypeDef, the types nested in it.
  TokenRange rowsOf(Table table, Token owner) const;
  Token ownerOf(Token member) const;

 private:
  using Cells = std::array<uint32_t, kMaxColumns>;

  struct Rows {
    std::vector<Cells> cells;
    std::vector<Token> owners;  // of a member table
    std::unordered_map<std::string_view, Token> interned;
  };

  // It is moved when it is full, and the old place is kept for those who are still reading it.
  struct RowList {
    std::span<uint32_t> storage;
    uint32_t count = 0;
  };

  Rows& rowsIn(Table table) { return tables_.at(static_cast<size_t>(table)); }
  const Rows& rowsIn(Table table) const { return tables_.at(static_cast<size_t>(table)); }
  size_t indexOf(Token row) const;
  uint32_t addToHeap(std::string_view bytes);
  uint32_t encode(const Column& column, const Value& value);
  Cells encode(Table table, Row values);
  Token append(Table table, const Cells& cells);
  void list(Token row, Token owner);

  mutable std::mutex mutex_;
  Arena arena_;
  std::array<Rows, kTableCount> tables_;
  std::unordered_map<uint64_t, RowList> lists_;
  std::vector<std::string_view> heap_;
  std::unordered_map<std::string_view, uint32_t> heapNumbers_;
  std::vector<MethodBody> bodies_;
  std::vector<Blob> data_;
};

}  // namespace cilbridge::metadata
