#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "metadata/arena.h"
#include "metadata/error.h"
#include "metadata/image.h"

namespace cilbridge::metadata {

using Bytes = std::vector<uint8_t>;

// Matches a function that throws an Error of this kind, whose message holds this text.
inline auto failsWith(ErrorKind kind, const std::string& text) {
  return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::kind, kind),
                                               testing::Property(&std::exception::what, testing::HasSubstr(text))));
}

// Writes small PE32 images, including shapes that no compiler emits. Every index is two bytes wide.
class ImageBuilder {
 public:
  ImageBuilder() { add(Table::Module, {0, string("Test.dll"), 0, 0, 0}); }

  uint16_t string(std::string_view text) {
    const auto offset = static_cast<uint16_t>(strings_.size());
    strings_.insert(strings_.end(), text.begin(), text.end());
    strings_.push_back(0);
    return offset;
  }

  // Up to 127 bytes.
  uint16_t blob(const Bytes& bytes) {
    const auto offset = static_cast<uint16_t>(blobs_.size());
    blobs_.push_back(static_cast<uint8_t>(bytes.size()));
    append(blobs_, bytes);
    return offset;
  }

  // A four-byte column is two cells, the low half first.
  Token add(Table table, std::initializer_list<uint16_t> cells) {
    for (const uint16_t cell : cells) put(tables_[table].cells, cell);
    return {table, ++tables_[table].count};
  }

  Bytes bytes(std::string_view tableStreamName = "#~") const {
    constexpr uint32_t kPeOffset = 0x40;
    constexpr uint32_t kSectionOffset = 0x200;
    constexpr uint32_t kSectionRva = 0x2000;
    constexpr uint32_t kCliHeaderSize = 72;
    constexpr uint16_t kOptionalHeaderSize = 224;
    const Bytes root = metadataRoot(tableStreamName);
    const auto rootSize = static_cast<uint32_t>(root.size());

    Bytes file = {'M', 'Z'};
    file.resize(0x3C);
    put(file, kPeOffset, 0x4550U, uint16_t{0x14C}, uint16_t{1}, 0U, 0U, 0U, kOptionalHeaderSize, uint16_t{0x2002});
    const size_t optionalHeader = file.size();
    put(file, uint16_t{0x10B});
    file.resize(optionalHeader + 92);
    put(file, 16U);
    file.resize(optionalHeader + 208);
    put(file, kSectionRva, kCliHeaderSize, uint64_t{0});
    put(file, uint64_t{0}, kCliHeaderSize + rootSize, kSectionRva, kCliHeaderSize + rootSize, kSectionOffset);
    file.resize(kSectionOffset);
    put(file, kCliHeaderSize, uint16_t{2}, uint16_t{5}, kSectionRva + kCliHeaderSize, rootSize, 1U);
    file.resize(kSectionOffset + kCliHeaderSize);
    append(file, root);
    return file;
  }

  std::unique_ptr<Image> build(std::string_view tableStreamName = "#~") const {
    return Image::fromBytes(bytes(tableStreamName), "Test.dll");
  }

 private:
  struct Rows {
    uint32_t count = 0;
    Bytes cells;
  };

  static void append(Bytes& out, Blob bytes) {
    for (const uint8_t byte : bytes) out.push_back(byte);
  }

  template <class... T>
  static void put(Bytes& out, T... values) {
    (append(out, {reinterpret_cast<const uint8_t*>(&values), sizeof values}), ...);
  }

  // No table is marked as sorted.
  Bytes tableStream() const {
    uint64_t present = 0;
    for (const auto& table : tables_) present |= uint64_t{1} << static_cast<int>(table.first);
    Bytes stream;
    put(stream, 0U, uint16_t{2}, uint8_t{0}, uint8_t{1}, present, uint64_t{0});
    for (const auto& table : tables_) put(stream, table.second.count);
    for (const auto& table : tables_) append(stream, table.second.cells);
    return stream;
  }

  Bytes metadataRoot(std::string_view tableStreamName) const {
    constexpr size_t kFirstStreamOffset = 128;
    const std::map<std::string_view, Bytes> streams = {
        {tableStreamName, tableStream()}, {"#Strings", strings_}, {"#Blob", blobs_}};
    Bytes root;
    Bytes contents;
    put(root, 0x424A5342U, uint16_t{1}, uint16_t{1}, 0U, 4U, uint32_t{'v'}, uint16_t{0},
        static_cast<uint16_t>(streams.size()));
    for (const auto& [name, stream] : streams) {
      put(root, static_cast<uint32_t>(kFirstStreamOffset + contents.size()), static_cast<uint32_t>(stream.size()));
      root.insert(root.end(), name.begin(), name.end());
      root.resize(alignUp(root.size() + 1, 4));
      append(contents, stream);
    }
    root.resize(kFirstStreamOffset);
    append(root, contents);
    return root;
  }

  std::map<Table, Rows> tables_;
  Bytes strings_ = {0};
  Bytes blobs_ = {0};
};

}  // namespace cilbridge::metadata
