#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "interop/remoting/encoding/words.h"

namespace cilbridge::encoding {

using Segment = std::span<const Word>;

// A pointer word inside a message. With no word it reads as null, as a field does that its struct is too short for.
struct Pointer {
  const Word* word = nullptr;
  uint32_t segment = 0;

  bool isNull() const { return word == nullptr || *word == 0; }
};

// What a pointer points at. All of it lies inside the message.
struct Target {
  enum class Kind : uint8_t { Null, Struct, List, Capability };

  Kind kind = Kind::Null;
  Width width = Width::Void;  // of a list's elements
  StructSize size;            // of a struct, or of each element of a composite list
  uint32_t count = 0;         // a list's elements, or a capability's index
  uint32_t segment = 0;
  const Word* start = nullptr;

  uint64_t words() const;

  // For a struct, or null, whose fields are all zero.
  Pointer pointer(uint32_t index) const {
    return index < size.pointers ? Pointer{start + size.dataWords + index, segment} : Pointer{};
  }
  void getField(Slot slot, void* value) const;  // stores the slot's width of bytes; a bit as a bool

  // For a list of the matching width, and an index below its count.
  bool bitAt(size_t index) const { return (start[index / kWordBits] >> index % kWordBits & 1) != 0; }
  Pointer pointerAt(size_t index) const { return {start + index, segment}; }
  Target structAt(size_t index) const {
    return {.kind = Kind::Struct, .size = size, .segment = segment, .start = start + index * size.words()};
  }
};

// Follows the pointers of an untrusted message. A bad one throws DataError. It sets no limit on depth or on how often
// a place is read: those are for whoever walks the message.
class Decoder {
 public:
  // `framed` is a message with its segment table, and must outlive this.
  explicit Decoder(Segment framed);
  static Decoder ofSegment(Segment segment);

  Segment words() const { return words_; }
  Pointer root() const { return pointerAt(segments_.front().data()); }
  Pointer pointerAt(const void* address) const;

  Target follow(Pointer from) const;
  // These two take null too.
  Target structAt(Pointer from) const;
  Target listAt(Pointer from, Width width) const;

  static std::string_view textOf(const Target& list);  // empty for null
  bool hasIdentity(const Target& list) const;          // an empty list may lie where another object does

 private:
  Decoder() = default;
  const Word* locate(uint32_t segment, int64_t offset, uint64_t words) const;
  Target describe(Word description, uint32_t segment, int64_t offset) const;

  Segment words_;
  std::vector<Segment> segments_;
};

}  // namespace cilbridge::encoding
