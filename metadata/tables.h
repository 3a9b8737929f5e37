#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "metadata/schema.h"
#include "metadata/streams.h"
#include "metadata/token.h"

namespace cilbridge::metadata {

class GrowingTables;

// The table stream (ECMA-335 II.24.2.6): where each cell is, and the searches over rows. It reads GrowingTables too.
class Tables {
 private:
  struct Layout {
    const TableSchema* schema = nullptr;
    const uint8_t* data = nullptr;
    uint32_t rowCount = 0;
    uint32_t rowSize = 0;
    std::array<uint8_t, kMaxColumns + 1> offsets{};  // a column ends where the next starts
    // The rows in the order of their owners, where the table itself is in another order. Usually empty.
    std::vector<uint32_t> order;
    std::vector<uint32_t> positions;  // of a member table, the inverse of `order`

    uint32_t cell(uint32_t row, size_t column) const {
      const uint8_t* bytes = data + size_t{row - 1} * rowSize + offsets[column];
      const bool isWide = offsets[column + 1] - offsets[column] == sizeof(uint32_t);
      return isWide ? load<uint32_t>(bytes) : load<uint16_t>(bytes);
    }
    const uint32_t* orderOrNull() const { return order.empty() ? nullptr : order.data(); }
  };

 public:
  // Reads the columns of one row from left to right.
  class Cursor {
   public:
    Cursor(const Tables& tables, const Layout& layout, uint32_t row) : tables_(tables), layout_(layout), row_(row) {}

    uint32_t number() { return isGrowing() ? grownNumber() : layout_.cell(row_, column_++); }
    std::string_view string() { return isGrowing() ? grownString() : tables_.streams_.string(number()); }
    Blob blob() { return isGrowing() ? grownBlob() : tables_.streams_.blob(number()); }
    Guid guid() { return isGrowing() ? BlobReader(grownBlob()).read<Guid>() : tables_.streams_.guid(number()); }
    // Nil, or a row that exists.
    Token token() { return isGrowing() ? Token(grownNumber()) : tables_.decodeIndex(layout_, row_, column_++); }

   private:
    bool isGrowing() const { return tables_.growth_ != nullptr; }
    uint32_t grownNumber();
    std::string_view grownString();
    Blob grownBlob();

    const Tables& tables_;
    const Layout& layout_;
    uint32_t row_;
    size_t column_ = 0;
  };

  // Both arguments must outlive it. Throws BadImage.
  Tables(Blob metadata, std::string_view origin);
  Tables(const GrowingTables& growth, std::string_view origin) : streams_(origin), growth_(&growth) {}

  const Streams& streams() const { return streams_; }
  uint32_t rowCount(Table table) const {
    if (static_cast<size_t>(table) >= kTableCount) return 0;
    return growth_ != nullptr ? grownRowCount(table) : layoutOf(table).rowCount;
  }

  void check(Token token, Table expected) const {
    if (token.table() != expected || token.row() - 1 >= rowCount(expected)) failToken(token, expected);
  }
  Cursor row(Token token, Table expected) const {
    check(token, expected);
    return {*this, layoutOf(expected), token.row()};
  }

  // The rows whose key column names `owner`.
  TokenRange rowsKeyedBy(Table table, Token owner) const;
  // The run of a member table that a row's list column starts, and the way back.
  TokenRange members(Table memberTable, Token owner) const;
  Token listOwner(Token member) const;

 private:
  template <class T>
  static T load(const uint8_t* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  const Layout& layoutOf(Table table) const { return layouts_[static_cast<size_t>(table)]; }
  Layout& layoutOf(Table table) { return layouts_[static_cast<size_t>(table)]; }

  uint32_t grownRowCount(Table table) const;
  void readRowCounts(BlobReader& reader, uint64_t presentTables);
  void layOut(Table table, uint8_t heapSizes, BlobReader& reader);
  bool isWide(const Column& column, uint8_t heapSizes) const;
  static void orderByKey(Layout& layout, size_t keyColumn);
  void orderByPointers(const MemberList& list);

  Token decodeIndex(const Layout& layout, uint32_t row, size_t column) const;
  uint32_t listStart(const MemberList& list, uint32_t ownerRow) const;
  uint32_t listEnd(const MemberList& list) const;
  [[noreturn]] void failToken(Token token, Table expected) const;
  [[noreturn]] void reject(std::string_view cause) const { failBadImage(streams_.origin(), cause); }

  Streams streams_;
  const GrowingTables* growth_ = nullptr;
  std::array<Layout, kTableCount> layouts_;
};

}  // namespace cilbridge::metadata
