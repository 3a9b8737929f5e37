#include "metadata/tables.h"

#include <algorithm>
#include <numeric>

#include "metadata/error.h"
#include "metadata/growing_tables.h"

namespace cilbridge::metadata {
namespace {

// The bits of HeapSizes.
constexpr uint8_t kWideStrings = 0x01;
constexpr uint8_t kWideGuids = 0x02;
constexpr uint8_t kWideBlobs = 0x04;
constexpr uint8_t kExtraData = 0x40;  // four bytes follow the row counts

constexpr uint32_t kNarrowIndexLimit = 0x10000;

struct TableStreamHeader {
  uint32_t reserved;
  uint8_t majorVersion;
  uint8_t minorVersion;
  uint8_t heapSizes;
  uint8_t reservedByte;
  uint64_t presentTables;
  uint64_t sortedTables;
};

bool hasBit(uint64_t mask, size_t bit) { return (mask >> bit & 1) != 0; }

// The first number in [first, last) for which `isBefore` is false.
template <class Predicate>
uint32_t partitionPoint(uint32_t first, uint32_t last, Predicate isBefore) {
  while (first < last) {
    const uint32_t middle = first + (last - first) / 2;
    if (isBefore(middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

}  // namespace

Tables::Tables(Blob metadata, std::string_view origin) : streams_(metadata, origin) {
  BlobReader reader(streams_.tableStream(), origin);
  const auto header = reader.read<TableStreamHeader>();
  readRowCounts(reader, header.presentTables);
  if ((header.heapSizes & kExtraData) != 0) reader.read<uint32_t>();

  for (size_t number = 0; number < kTableCount; ++number) {
    layOut(static_cast<Table>(number), header.heapSizes, reader);
    const std::optional<uint8_t> keyColumn = layouts_[number].schema->keyColumn;
    if (keyColumn && !hasBit(header.sortedTables, number)) orderByKey(layouts_[number], *keyColumn);
  }
  for (const MemberList& list : kMemberLists) orderByPointers(list);
}

uint32_t Tables::grownRowCount(Table table) const { return growth_->rowCount(table); }

uint32_t Tables::Cursor::grownNumber() {
  const auto table = static_cast<Table>(&layout_ - tables_.layouts_.data());
  return tables_.growth_->cell({table, row_}, column_++);
}

Blob Tables::Cursor::grownBlob() { return tables_.growth_->heapEntry(grownNumber()); }

std::string_view Tables::Cursor::grownString() {
  const Blob bytes = grownBlob();
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void Tables::readRowCounts(BlobReader& reader, uint64_t presentTables) {
  if (presentTables >> kTableCount != 0) reject("the metadata has a table that the standard does not define");
  for (size_t number = 0; number < kTableCount; ++number) {
    if (hasBit(presentTables, number)) layouts_[number].rowCount = reader.read<uint32_t>();
    if (layouts_[number].rowCount > Token::kMaxRow) {
      reject(fmt::format("the {} table has more rows than a token can name", tableName(static_cast<Table>(number))));
    }
  }
  if (rowCount(Table::Module) == 0) reject("the Module table is empty");
}

void Tables::layOut(Table table, uint8_t heapSizes, BlobReader& reader) {
  Layout& layout = layoutOf(table);
  layout.schema = &schemaOf(table);
  for (size_t i = 0; i < kMaxColumns && layout.schema->columns[i].kind != Column::Kind::None; ++i) {
    layout.rowSize += isWide(layout.schema->columns[i], heapSizes) ? sizeof(uint32_t) : sizeof(uint16_t);
    layout.offsets[i + 1] = static_cast<uint8_t>(layout.rowSize);
  }
  const size_t size = size_t{layout.rowCount} * layout.rowSize;
  if (size > reader.rest().size())
    reject(fmt::format("the {} table runs past the end of its stream", tableName(table)));
  layout.data = reader.readBytes(size).data();
}

bool Tables::isWide(const Column& column, uint8_t heapSizes) const {
  const auto isLarge = [&](Table table) { return rowCount(table) >= kNarrowIndexLimit >> column.tagBits; };
  switch (column.kind) {
    case Column::Kind::U32: return true;
    case Column::Kind::String: return (heapSizes & kWideStrings) != 0;
    case Column::Kind::Guid: return (heapSizes & kWideGuids) != 0;
    case Column::Kind::Blob: return (heapSizes & kWideBlobs) != 0;
    case Column::Kind::Index: return std::any_of(column.targets.begin(), column.targets.end(), isLarge);
    case Column::Kind::List: return isLarge(column.targets[0]) || isLarge(memberListOf(column.targets[0])->pointer);
    default: return false;
  }
}

void Tables::orderByKey(Layout& layout, size_t keyColumn) {
  std::vector<uint32_t> order(layout.rowCount);
  std::iota(order.begin(), order.end(), 1);
  const auto byKey = [&](uint32_t a, uint32_t b) { return layout.cell(a, keyColumn) < layout.cell(b, keyColumn); };
  if (std::is_sorted(order.begin(), order.end(), byKey)) return;
  std::stable_sort(order.begin(), order.end(), byKey);
  layout.order = std::move(order);
}

void Tables::orderByPointers(const MemberList& list) {
  const Layout& pointers = layoutOf(list.pointer);
  if (pointers.rowCount == 0) return;
  Layout& members = layoutOf(list.member);
  members.order.reserve(pointers.rowCount);
  members.positions.resize(members.rowCount);
  for (uint32_t position = 1; position <= pointers.rowCount; ++position) {
    const Token member = decodeIndex(pointers, position, 0);
    check(member, list.member);
    members.order.push_back(member.row());
    members.positions[member.row() - 1] = position;
  }
}

Token Tables::decodeIndex(const Layout& layout, uint32_t row, size_t column) const {
  const Column& schema = layout.schema->columns[column];
  const uint32_t cell = layout.cell(row, column);
  const uint32_t tag = cell & ((1U << schema.tagBits) - 1);
  const uint32_t targetRow = cell >> schema.tagBits;
  const Table target = tag < schema.targets.size() ? schema.targets[tag] : kNoTable;
  if (target == kNoTable || targetRow > rowCount(target)) {
    reject(fmt::format("row {} of the {} table points to a row that does not exist", row, layout.schema->name));
  }
  return targetRow == 0 ? Token() : Token(target, targetRow);
}

TokenRange Tables::rowsKeyedBy(Table table, Token owner) const {
  if (growth_ != nullptr) return growth_->rowsOf(table, owner);
  const Layout& layout = layoutOf(table);
  const size_t keyColumn = layout.schema->keyColumn.value_or(0);
  const Column& column = layout.schema->columns[keyColumn];
  const auto tag = std::find(column.targets.begin(), column.targets.end(), owner.table());
  if (tag == column.targets.end() || owner.isNil()) return {};

  const uint32_t key = owner.row() << column.tagBits | static_cast<uint32_t>(tag - column.targets.begin());
  const uint32_t* order = layout.orderOrNull();
  const auto keyAt = [&](uint32_t position) {
    return layout.cell(order != nullptr ? order[position - 1] : position, keyColumn);
  };
  const uint32_t first =
      partitionPoint(1, layout.rowCount + 1, [&](uint32_t position) { return keyAt(position) < key; });
  uint32_t last = first;
  while (last <= layout.rowCount && keyAt(last) == key) ++last;
  return {table, first, last, order};
}

uint32_t Tables::listEnd(const MemberList& list) const {
  return rowCount(rowCount(list.pointer) != 0 ? list.pointer : list.member) + 1;
}

uint32_t Tables::listStart(const MemberList& list, uint32_t ownerRow) const {
  const Layout& owners = layoutOf(list.owner);
  const uint32_t start = ownerRow <= owners.rowCount ? owners.cell(ownerRow, list.column) : 0;
  return start != 0 ? start : listEnd(list);
}

TokenRange Tables::members(Table memberTable, Token owner) const {
  const MemberList& list = *memberListOf(memberTable);
  check(owner, list.owner);
  if (growth_ != nullptr) return growth_->rowsOf(memberTable, owner);
  const uint32_t first = listStart(list, owner.row());
  const uint32_t last = listStart(list, owner.row() + 1);
  if (first > last || last > listEnd(list)) {
    reject(fmt::format("the {} list of 0x{:08X} is out of order or range", tableName(memberTable), owner.value));
  }
  return {memberTable, first, last, layoutOf(memberTable).orderOrNull()};
}

Token Tables::listOwner(Token member) const {
  const MemberList* list = memberListOf(member.table());
  if (list == nullptr) reject(fmt::format("token 0x{:08X} is not a member or parameter", member.value));
  check(member, list->member);
  if (growth_ != nullptr) return growth_->ownerOf(member);
  const std::vector<uint32_t>& positions = layoutOf(list->member).positions;
  const uint32_t position = positions.empty() ? member.row() : positions[member.row() - 1];
  const Layout& owners = layoutOf(list->owner);
  const uint32_t end = listEnd(*list);
  const uint32_t afterOwner = partitionPoint(1, owners.rowCount + 1, [&](uint32_t row) {
    const uint32_t start = owners.cell(row, list->column);
    return (start != 0 ? start : end) <= position;
  });
  if (afterOwner == 1) reject(fmt::format("{} 0x{:08X} has no owner", tableName(list->member), member.value));
  return {list->owner, afterOwner - 1};
}

void Tables::failToken(Token token, Table expected) const {
  reject(fmt::format("token 0x{:08X} is not one of the {} rows of the {} table", token.value, rowCount(expected),
                     tableName(expected)));
}

}  // namespace cilbridge::metadata
