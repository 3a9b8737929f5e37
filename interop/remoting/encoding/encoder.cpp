#include "interop/remoting/encoding/encoder.h"

#include <algorithm>

#include "interop/remoting/encoding/wtf8.h"

namespace cilbridge::encoding {
namespace {

constexpr size_t kSpareWords = 16;  // so that what follows a large list does not move it

Word describeStruct(StructSize size) {
  return pointer::kStruct | Word{size.dataWords} << pointer::kUpperShift |
         Word{size.pointers} << pointer::kPointerCountShift;
}

Word describeList(Width width, uint64_t count) {
  if (count > pointer::kMaxCount) failData("a list of {} elements is over the limit of {}", count, pointer::kMaxCount);
  return pointer::kList | static_cast<Word>(width) << pointer::kUpperShift | count << pointer::kCountShift;
}

}  // namespace

Encoder::Encoder(size_t maxBytes) : maxWords_(std::min<size_t>(maxBytes / sizeof(Word), pointer::kMaxCount)) {
  append(1);
}

Position Encoder::reserve(uint64_t words) {
  const size_t start = words_.size();
  if (words > maxWords_ - start) failData("the data is over the limit of {} bytes", maxWords_ * sizeof(Word));
  if (start + words > words_.capacity()) words_.reserve(std::max(2 * start, start + words + kSpareWords));
  return static_cast<Position>(start);
}

Position Encoder::append(uint64_t words) {
  const Position start = reserve(words);
  words_.resize(start + words);
  return start;
}

void Encoder::aim(Position from, Position to, Word description) {
  words_[from] = description | uint32_t{(to - from - 1) << pointer::kKindBits};
}

Position Encoder::addStruct(Position from, StructSize size) {
  const Position start = append(size.words());
  aim(from, size.words() == 0 ? from : start, describeStruct(size));  // an empty one must not look like null
  return start;
}

Position Encoder::addList(Position from, Width width, size_t count) {
  const Word description = describeList(width, count);
  const Position start = append(std::max<uint64_t>(wordsFor(width, count), 1));
  if (count == 0) words_[start] = kEmptyListMark;
  aim(from, start, description);
  return start;
}

Position Encoder::addStructList(Position from, StructSize size, size_t count) {
  const uint64_t words = uint64_t{size.words()} * count;
  const Position tag = append(words + 1);
  words_[tag] = describeStruct(size) | count << pointer::kKindBits;
  aim(from, tag, describeList(Width::Composite, words));
  return tag + 1;
}

void Encoder::addCopiedList(Position from, Width width, size_t count, const void* elements) {
  if (count == 0) {
    addList(from, width, 0);
    return;
  }
  const Word description = describeList(width, count);
  const Position start = reserve(wordsFor(width, count));
  const size_t bytes = count * bitsOf(width) / kByteBits;
  const auto* first = static_cast<const Word*>(elements);
  words_.insert(words_.end(), first, first + bytes / sizeof(Word));
  if (const size_t rest = bytes % sizeof(Word)) std::memcpy(&words_.emplace_back(), first + bytes / sizeof(Word), rest);
  aim(from, start, description);
}

void Encoder::addText(Position from, std::string_view text) {
  text.copy(reinterpret_cast<char*>(bytesAt(addList(from, Width::Byte, text.size() + 1))), text.size());
}

void Encoder::addText(Position from, std::u16string_view text) {
  encodeWtf8(text, reinterpret_cast<char*>(bytesAt(addList(from, Width::Byte, wtf8Length(text) + 1))));
}

void Encoder::setCapability(Position from, uint32_t index) {
  words_[from] = pointer::kOther | Word{index} << pointer::kUpperShift;
}

void Encoder::alias(Position from, Position earlier) {
  const Word word = words_[earlier];
  const auto offset = static_cast<int32_t>(word) >> pointer::kKindBits;
  aim(from, earlier + 1 + offset, (word >> pointer::kUpperShift << pointer::kUpperShift) | (word & pointer::kKindMask));
}

void Encoder::setField(Position start, Slot slot, const void* value) {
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
