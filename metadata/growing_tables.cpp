#include "metadata/growing_tables.h"

#include <algorithm>

#include "metadata/error.h"

namespace cilbridge::metadata {
namespace {

// Enough for a span of any primitive type to be laid over a field's data.
constexpr size_t kFieldDataAlignment = 8;

[[noreturn]] void rejectDynamicMetadata(std::string_view cause) { failBadImage("a dynamic module", cause); }

uint64_t listKey(Table table, Token owner) {
  return uint64_t{static_cast<uint8_t>(table)} << UINT32_WIDTH | owner.value;
}

template <class T>
std::string_view bytesAsText(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace

GrowingTables::GrowingTables() { addToHeap(""); }

size_t GrowingTables::indexOf(Token row) const {
  if (static_cast<size_t>(row.table()) >= kTableCount || row.row() - 1 >= rowsIn(row.table()).cells.size()) {
    rejectDynamicMetadata(fmt::format("token 0x{:08X} names no row", row.value));
  }
  return row.row() - 1;
}

uint32_t GrowingTables::addToHeap(std::string_view bytes) {
  if (const auto known = heapNumbers_.find(bytes); known != heapNumbers_.end()) return known->second;
  if (heap_.size() > Token::kMaxRow) rejectDynamicMetadata("it has more strings and blobs than a token can name");
  const auto number = static_cast<uint32_t>(heap_.size());
  heapNumbers_.emplace(heap_.emplace_back(arena_.copy(bytes)), number);
  return number;
}

uint32_t GrowingTables::encode(const Column& column, const Value& value) {
  switch (column.kind) {
    case Column::Kind::U16: return static_cast<uint16_t>(std::get<uint32_t>(value));
    case Column::Kind::U32: return std::get<uint32_t>(value);
    case Column::Kind::String: return addToHeap(std::get<std::string_view>(value));
    case Column::Kind::Guid:
    case Column::Kind::Blob: return addToHeap(bytesAsText(std::get<Blob>(value)));
    default: break;
  }
  const Token target = std::get<Token>(value);
  if (target.isNil()) return 0;
  if (std::find(column.targets.begin(), column.targets.end(), target.table()) == column.targets.end()) {
    rejectDynamicMetadata(fmt::format("token 0x{:08X} is of the wrong kind for its use", target.value));
  }
  indexOf(target);
  return target.value;
}

GrowingTables::Cells GrowingTables::encode(Table table, Row values) {
  Cells cells{};
  size_t column = 0;
  for (const Value& value : values) {
    cells.at(column) = encode(schemaOf(table).columns.at(column), value);
    ++column;
  }
  return cells;
}

void GrowingTables::list(Token row, Token owner) {
  RowList& list = lists_[listKey(row.table(), owner)];
  if (list.count == list.storage.size()) {
    const std::span<uint32_t> larger = arena_.makeArray<uint32_t>(2 * list.storage.size() + 1);
    std::copy(list.storage.begin(), list.storage.end(), larger.begin());
    list.storage = larger;
  }
  list.storage[list.count++] = row.row();
}

Token GrowingTables::append(Table table, const Cells& cells) {
  std::vector<Cells>& rows = rowsIn(table).cells;
  if (rows.size() == Token::kMaxRow) rejectDynamicMetadata(fmt::format("its {} table is full", tableName(table)));
  rows.push_back(cells);
  const Token row(table, static_cast<uint32_t>(rows.size()));
  if (const std::optional<uint8_t> key = schemaOf(table).keyColumn) list(row, Token(cells.at(*key)));
  if (table == Table::NestedClass) list(Token(cells[0]), Token(cells[1]));
  return row;
}

Token GrowingTables::add(Table table, Row values) {
  const std::lock_guard lock(mutex_);
  return append(table, encode(table, values));
}

Token GrowingTables::addMember(Table table, Token owner, Row values) {
  const std::lock_guard lock(mutex_);
  if (owner.table() != memberListOf(table)->owner) {
    rejectDynamicMetadata(fmt::format("token 0x{:08X} cannot own a {}", owner.value, tableName(table)));
  }
  indexOf(owner);
  const Token member = append(table, encode(table, values));
  rowsIn(table).owners.push_back(owner);
  list(member, owner);
  return member;
}

Token GrowingTables::intern(Table table, Row values) {
  const std::lock_guard lock(mutex_);
  const Cells cells = encode(table, values);
  const std::string_view key = bytesAsText(std::span<const uint32_t>(cells.data(), values.size()));
  auto& interned = rowsIn(table).interned;
  if (const auto known = interned.find(key); known != interned.end()) return known->second;
  const Token row = append(table, cells);
  interned.emplace(arena_.copy(key), row);
  return row;
}

Token GrowingTables::put(Table table, Row values) {
  const std::lock_guard lock(mutex_);
  const Cells cells = encode(table, values);
  const auto known = lists_.find(listKey(table, Token(cells.at(schemaOf(table).keyColumn.value_or(0)))));
  if (known == lists_.end()) return append(table, cells);
  const Token row(table, known->second.storage.front());
  rowsIn(table).cells[indexOf(row)] = cells;
  return row;
}

void GrowingTables::set(Token row, size_t column, const Value& value) {
  const std::lock_guard lock(mutex_);
  const size_t index = indexOf(row);
  rowsIn(row.table()).cells[index].at(column) = encode(schemaOf(row.table()).columns.at(column), value);
}

void GrowingTables::changeBits(Token row, size_t column, uint32_t cleared, uint32_t added) {
  const std::lock_guard lock(mutex_);
  const size_t index = indexOf(row);
  uint32_t& cell = rowsIn(row.table()).cells[index].at(column);
  cell = (cell & ~cleared) | added;
}

Token GrowingTables::addUserString(std::u16string_view text) {
  // As in a file, an odd last byte follows the text. It keeps the empty string from being nil.
  const std::string bytes = std::string(bytesAsText(std::span<const char16_t>(text))) + '\0';
  const std::lock_guard lock(mutex_);
  return {Table::UserString, addToHeap(bytes)};
}

uint32_t GrowingTables::addBody(MethodBody body) {
  const std::lock_guard lock(mutex_);
  body.code = arena_.copy(body.code);
  bodies_.push_back(std::move(body));
  return static_cast<uint32_t>(bodies_.size());
}

uint32_t GrowingTables::addData(Blob start, size_t size) {
  const std::lock_guard lock(mutex_);
  auto* bytes = static_cast<uint8_t*>(arena_.allocate(size, kFieldDataAlignment));
  std::copy_n(start.begin(), std::min(start.size(), size), bytes);
  data_.emplace_back(bytes, size);
  return static_cast<uint32_t>(data_.size());
}

uint32_t GrowingTables::rowCount(Table table) const {
  const std::lock_guard lock(mutex_);
  return static_cast<uint32_t>(rowsIn(table).cells.size());
}

uint32_t GrowingTables::cell(Token row, size_t column) const {
  const std::lock_guard lock(mutex_);
  const size_t index = indexOf(row);
  return rowsIn(row.table()).cells[index].at(column);
}

Blob GrowingTables::heapEntry(uint32_t number) const {
  const std::lock_guard lock(mutex_);
  if (number >= heap_.size()) rejectDynamicMetadata(fmt::format("index 0x{:X} is outside the heap", number));
  return {reinterpret_cast<const uint8_t*>(heap_[number].data()), heap_[number].size()};
}

MethodBody GrowingTables::body(uint32_t rva) const {
  const std::lock_guard lock(mutex_);
  if (rva - 1 >= bodies_.size()) rejectDynamicMetadata("a method's body does not exist");
  return bodies_[rva - 1];
}

Blob GrowingTables::data(uint32_t rva, uint32_t size) const {
  const std::lock_guard lock(mutex_);
  if (rva - 1 >= data_.size() || size > data_[rva - 1].size()) rejectDynamicMetadata("a field is larger than its data");
  return data_[rva - 1].first(size);
}

TokenRange GrowingTables::rowsOf(Table table, Token owner) const {
  const std::lock_guard lock(mutex_);
  const auto found = lists_.find(listKey(table, owner));
  if (found == lists_.end()) return {};
  return {table, 1, found->second.count + 1, found->second.storage.data()};
}

Token GrowingTables::ownerOf(Token member) const {
  const std::lock_guard lock(mutex_);
  const size_t index = indexOf(member);
  return rowsIn(member.table()).owners.at(index);
}

}  // namespace cilbridge::metadata
