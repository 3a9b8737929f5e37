#pragma once

#include <cstddef>
#include <cstring>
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
  bool isFar() const { return word != nullptr && (*word & pointer::kKindMask) == pointer::kFar; }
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
  Target followOther(Pointer from) const;
  int64_t offsetOf(Pointer from) const;  // in its segment, of what a near pointer points at
  const Word* locate(uint32_t segment, int64_t offset, uint64_t words) const;
  Target describe(Word description, uint32_t segment, int64_t offset) const;

  Segment words_;
  std::vector<Segment> segments_;
};

inline uint64_t Target::words() const {
  if (kind != Kind::List) return size.words();
  return width == Width::Composite ? uint64_t{size.words()} * count : wordsFor(width, count);
}

inline void Target::getField(Slot slot, void* value) const {
  const Word field =
      slot.offset / kWordBits < size.dataWords ? start[slot.offset / kWordBits] >> slot.offset % kWordBits : 0;
  switch (slot.width) {
    case Width::Bit: *static_cast<bool*>(value) = (field & 1) != 0; break;
    case Width::Byte: std::memcpy(value, &field, sizeof(uint8_t)); break;
    case Width::TwoBytes: std::memcpy(value, &field, sizeof(uint16_t)); break;
    case Width::FourBytes: std::memcpy(value, &field, sizeof(uint32_t)); break;
    default: std::memcpy(value, &field, sizeof(uint64_t));
  }
}

inline const Word* Decoder::locate(uint32_t segment, int64_t offset, uint64_t words) const {
  if (segment >= segments_.size() || offset < 0 || static_cast<uint64_t>(offset) + words > segments_[segment].size()) {
    failData("a pointer leads out of the message");
  }
  return segments_[segment].data() + offset;
}

inline int64_t Decoder::offsetOf(Pointer from) const {
  return from.word + 1 - segments_[from.segment].data() + (static_cast<int32_t>(*from.word) >> pointer::kKindBits);
}

inline Target Decoder::follow(Pointer from) const {
  if (from.isNull()) return {};
  if ((*from.word & pointer::kKindMask) != pointer::kStruct) return followOther(from);
  const StructSize size = pointer::structSizeOf(*from.word);
  return {.kind = Target::Kind::Struct,
          .size = size,
          .segment = from.segment,
          .start = locate(from.segment, offsetOf(from), size.words())};
}

inline Target Decoder::structAt(Pointer from) const {
  const Target target = follow(from);
  if (target.kind != Target::Kind::Struct && target.kind != Target::Kind::Null) failData("expected a struct");
  return target;
}

}  // namespace cilbridge::encoding
