#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "interop/remoting/encoding/words.h"

namespace cilbridge::encoding {

using Position = uint32_t;  // the index of a word

// Builds one segment, whose first word is the root pointer. Each `add` appends zeroed room, aims the pointer at
// `from` at it and returns its position. Past the size limit it throws DataError.
class Encoder {
 public:
  static constexpr Position kRoot = 0;

  explicit Encoder(size_t maxBytes);

  Position addStruct(Position from, StructSize size);
  Position addList(Position from, Width width, size_t count);
  Position addStructList(Position from, StructSize size, size_t count);  // returns the first element
  void addCopiedList(Position from, Width width, size_t count, const void* elements);
  void addText(Position from, std::string_view text);
  void addText(Position from, std::u16string_view text);

  void setCapability(Position from, uint32_t index);
  void alias(Position from, Position earlier);  // aims a pointer where an earlier one points

  std::byte* bytesAt(Position position) { return reinterpret_cast<std::byte*>(words_.data() + position); }
  void setBit(Position start, size_t bit, bool value) {
    words_[start + bit / kWordBits] |= Word{value} << bit % kWordBits;
  }
  // Stores the slot's width of bytes from `value`. A bit comes from a bool.
  void setField(Position start, Slot slot, const void* value);

  Words finish() && { return std::move(words_); }

 private:
  Position reserve(uint64_t words);
  Position append(uint64_t words);
  void aim(Position from, Position to, Word description);

  size_t maxWords_;
  Words words_;
};

}  // namespace cilbridge::encoding
