#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include "interop/remoting/encoding/words.h"

namespace cilbridge::encoding {

using Position = uint32_t;  // the index of a word

// Builds one segment, whose first word is the root pointer. Each `add` appends zeroed room, aims the pointer at
// `from` at it and returns its position. Past the size limit it throws SizeError.
class Encoder {
 public:
  static constexpr Position kRoot = 0;

  explicit Encoder(size_t maxBytes, Words room = {});  // it uses the memory of `room`

  Position addStruct(Position from, StructSize size);
  Position addList(Position from, Width width, size_t count);
  Position addStructList(Position from, StructSize size, size_t count);  // returns the first element
  void addCopiedList(Position from, Width width, size_t count, const void* elements);
  void addFarList(Position from, Width width, size_t count, uint32_t segment);  // which is all of that segment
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

  Words finish() &&;

 private:
  Position append(uint64_t words) {
    if (words > words_.size() - used_) grow(words);
    return static_cast<Position>(std::exchange(used_, used_ + words));
  }
  void reserve(uint64_t words);
  void grow(uint64_t words);
  void aim(Position from, Position to, Word description);

  size_t maxWords_;
  Words words_;  // zero past the used ones
  size_t used_ = 0;
};

inline void Encoder::aim(Position from, Position to, Word description) {
  words_[from] = description | uint32_t{(to - from - 1) << pointer::kKindBits};
}

inline Position Encoder::addStruct(Position from, StructSize size) {
  const Position start = append(size.words());
  aim(from, size.words() == 0 ? from : start, pointer::describeStruct(size));  // an empty one must not look like null
  return start;
}

inline void Encoder::setField(Position start, Slot slot, const void* value) {
  std::byte* place = bytesAt(start) + slot.offset / kByteBits;
  switch (slot.width) {
    case Width::Bit: setBit(start, slot.offset, *static_cast<const uint8_t*>(value) != 0); break;
    case Width::Byte: std::memcpy(place, value, sizeof(uint8_t)); break;
    case Width::TwoBytes: std::memcpy(place, value, sizeof(uint16_t)); break;
    case Width::FourBytes: std::memcpy(place, value, sizeof(uint32_t)); break;
    default: std::memcpy(place, value, sizeof(uint64_t));
  }
}

}  // namespace cilbridge::encoding
