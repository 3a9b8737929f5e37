#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "metadata/token.h"

namespace cilbridge::remoting {

using Bytes = std::vector<uint8_t>;

// Writes a small assembly that has metadata and no IL. Its table indexes are all two bytes wide, and its heap indexes
// four, so that a row is complete when it is added.
class ImageWriter {
 public:
  // A column of a row, in the order of ECMA-335 II.22.
  struct Column {
    uint32_t value;
    uint8_t bytes;
  };
  static Column u16(uint32_t value) { return {value, sizeof(uint16_t)}; }
  static Column u32(uint32_t value) { return {value, sizeof(uint32_t)}; }
  // II.24.2.6: the row, and the place of its table among those that the column can refer to.
  static Column coded(metadata::Token token, std::initializer_list<metadata::Table> tables);
  Column string(std::string_view text);
  Column blob(std::span<const uint8_t> bytes);

  explicit ImageWriter(std::string_view assemblyName);  // adds the Module and Assembly rows

  metadata::Token addRow(metadata::Table table, std::initializer_list<Column> columns);  // throws Error when it is full
  Bytes finish() const;

 private:
  Bytes tableStream() const;
  Bytes metadataRoot() const;

  std::array<Bytes, metadata::kTableCount> tables_;
  std::array<uint32_t, metadata::kTableCount> rowCounts_{};
  Bytes strings_{0};
  Bytes blobs_{0};
};

}  // namespace cilbridge::remoting
