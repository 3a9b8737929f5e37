#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

// Cap'n Proto's encoding of values. The library's own builders cannot make two pointers to one object, which is how
// shared references and cycles are written here, nor a capability pointer outside its RPC system.
namespace cilbridge::encoding {

using Word = uint64_t;
using Words = std::vector<Word>;

inline constexpr uint32_t kWordBits = 64;
inline constexpr uint32_t kByteBits = 8;

// A value cannot be encoded, or bytes cannot be decoded.
class DataError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The value is sound, but there is too much of it.
class SizeError : public DataError {
 public:
  using DataError::DataError;
};

template <class... Arguments>
[[noreturn]] void failData(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw DataError(fmt::vformat(format, fmt::make_format_args(arguments...)));
}

// The size of a field or of a list's elements, numbered as in a list pointer.
enum class Width : uint8_t { Void, Bit, Byte, TwoBytes, FourBytes, EightBytes, Pointer, Composite };

constexpr uint32_t bitsOf(Width width) {
  switch (width) {
    case Width::Bit: return 1;
    case Width::Byte: return kByteBits;
    case Width::TwoBytes: return 2 * kByteBits;
    case Width::FourBytes: return 4 * kByteBits;
    case Width::EightBytes:
    case Width::Pointer: return kWordBits;
    default: return 0;
  }
}

constexpr uint64_t wordsFor(Width width, uint64_t count) { return (count * bitsOf(width) + kWordBits - 1) / kWordBits; }

struct StructSize {
  uint16_t dataWords = 0;
  uint16_t pointers = 0;

  uint32_t words() const { return uint32_t{dataWords} + pointers; }
};

// Where a field lies in its struct.
struct Slot {
  Width width = Width::Void;
  uint32_t offset = 0;  // in bits into the data section, or an index into the pointer section
};

// The parts of a pointer word.
namespace pointer {

enum Kind : uint8_t { kStruct, kList, kFar, kOther };
inline constexpr unsigned kKindBits = 2;
inline constexpr Word kKindMask = 3;
inline constexpr unsigned kUpperShift = 32;
inline constexpr unsigned kPointerCountShift = 48;
inline constexpr unsigned kCountShift = 35;
inline constexpr Word kWidthMask = 7;
inline constexpr Word kDoubleFarFlag = 4;
inline constexpr unsigned kFarOffsetShift = 3;
inline constexpr uint64_t kMaxCount = (uint64_t{1} << 29) - 1;  // of a list's elements, and of a message's words

inline uint32_t upperHalfOf(Word word) { return static_cast<uint32_t>(word >> kUpperShift); }
inline uint32_t farOffsetOf(Word word) { return static_cast<uint32_t>(word) >> kFarOffsetShift; }

inline StructSize structSizeOf(Word word) {
  return {static_cast<uint16_t>(upperHalfOf(word)), static_cast<uint16_t>(word >> kPointerCountShift)};
}

inline Word describeStruct(StructSize size) {
  return kStruct | Word{size.dataWords} << kUpperShift | Word{size.pointers} << kPointerCountShift;
}

}  // namespace pointer

// In a call or its answer, the envelope is segment 0, the content this one, and borrowed lists those after it.
inline constexpr uint32_t kContentSegment = 1;

// An empty list points at this word, which gives it an address, and so an identity, of its own.
inline constexpr Word kEmptyListMark = 0xE3B1'C11B'41D6'E57A;

}  // namespace cilbridge::encoding
