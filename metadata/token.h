#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cilbridge::metadata {

// ECMA-335 II.22, by table number.
enum class Table : uint8_t {
  Module = 0x00,
  TypeRef = 0x01,
  TypeDef = 0x02,
  FieldPtr = 0x03,
  Field = 0x04,
  MethodPtr = 0x05,
  MethodDef = 0x06,
  ParamPtr = 0x07,
  Param = 0x08,
  InterfaceImpl = 0x09,
  MemberRef = 0x0A,
  Constant = 0x0B,
  CustomAttribute = 0x0C,
  FieldMarshal = 0x0D,
  DeclSecurity = 0x0E,
  ClassLayout = 0x0F,
  FieldLayout = 0x10,
  StandAloneSig = 0x11,
  EventMap = 0x12,
  EventPtr = 0x13,
  Event = 0x14,
  PropertyMap = 0x15,
  PropertyPtr = 0x16,
  Property = 0x17,
  MethodSemantics = 0x18,
  MethodImpl = 0x19,
  ModuleRef = 0x1A,
  TypeSpec = 0x1B,
  ImplMap = 0x1C,
  FieldRva = 0x1D,
  EncLog = 0x1E,
  EncMap = 0x1F,
  Assembly = 0x20,
  AssemblyProcessor = 0x21,
  AssemblyOs = 0x22,
  AssemblyRef = 0x23,
  AssemblyRefProcessor = 0x24,
  AssemblyRefOs = 0x25,
  File = 0x26,
  ExportedType = 0x27,
  ManifestResource = 0x28,
  NestedClass = 0x29,
  GenericParam = 0x2A,
  MethodSpec = 0x2B,
  GenericParamConstraint = 0x2C,
  UserString = 0x70,  // not a table: the "row" is an offset into the #US heap
};

constexpr size_t kTableCount = static_cast<size_t>(Table::GenericParamConstraint) + 1;

std::string_view tableName(Table table);

// A table and a row in it, counted from 1. Row 0 is nil.
struct Token {
  static constexpr uint32_t kRowBits = 24;
  static constexpr uint32_t kMaxRow = (1U << kRowBits) - 1;

  uint32_t value = 0;

  constexpr Token() = default;
  constexpr explicit Token(uint32_t encoded) : value(encoded) {}
  constexpr Token(Table table, uint32_t row) : value(static_cast<uint32_t>(table) << kRowBits | row) {}

  constexpr Table table() const { return static_cast<Table>(value >> kRowBits); }
  constexpr uint32_t row() const { return value & kMaxRow; }
  constexpr bool isNil() const { return row() == 0; }
  constexpr bool operator==(const Token&) const = default;
};

// Some rows of one table. It points into its image.
class TokenRange {
 public:
  class Iterator {
   public:
    using value_type = Token;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(Table table, uint32_t position, const uint32_t* rows) : rows_(rows), position_(position), table_(table) {}
    Token operator*() const { return {table_, rows_ != nullptr ? rows_[position_ - 1] : position_}; }
    Iterator& operator++() {
      ++position_;
      return *this;
    }
    Iterator operator++(int) { return {table_, position_++, rows_}; }
    bool operator==(const Iterator& other) const { return position_ == other.position_; }

   private:
    const uint32_t* rows_ = nullptr;
    uint32_t position_ = 0;
    Table table_ = Table::Module;
  };

  TokenRange() = default;
  // Positions [first, last), counted from 1. They are the rows themselves unless `rows` maps them.
  TokenRange(Table table, uint32_t first, uint32_t last, const uint32_t* rows = nullptr)
      : rows_(rows), first_(first), last_(last), table_(table) {}

  Iterator begin() const { return {table_, first_, rows_}; }
  Iterator end() const { return {table_, last_, rows_}; }
  uint32_t size() const { return last_ - first_; }
  bool empty() const { return first_ == last_; }
  Token operator[](uint32_t index) const { return *Iterator(table_, first_ + index, rows_); }

 private:
  const uint32_t* rows_ = nullptr;
  uint32_t first_ = 0;
  uint32_t last_ = 0;
  Table table_ = Table::Module;
};

}  // namespace cilbridge::metadata
