#include "interop/remoting/encoding/encoder.h"

#include <algorithm>

#include "interop/remoting/encoding/wtf8.h"

namespace cilbridge::encoding {
namespace {

constexpr size_t kSpareWords = 16;  // so that what follows a large list does not move it
constexpr size_t kZeroedAhead = 512;

Word describeList(Width width, uint64_t count) {
  if (count > pointer::kMaxCount) failData("a list of {} elements is over the limit of {}", count, pointer::kMaxCount);
  return pointer::kList | static_cast<Word>(width) << pointer::kUpperShift | count << pointer::kCountShift;
}

}  // namespace

Encoder::Encoder(size_t maxBytes, Words room)
    : maxWords_(std::min<size_t>(maxBytes / sizeof(Word), pointer::kMaxCount)), words_(std::move(room)) {
  words_.clear();
  append(1);
}

Words Encoder::finish() && {
  words_.resize(used_);
  return std::move(words_);
}

void Encoder::reserve(uint64_t words) {
  if (words > maxWords_ - used_) {
    throw SizeError(fmt::format("the data is over the limit of {} bytes", maxWords_ * sizeof(Word)));
  }
  if (used_ + words > words_.capacity()) words_.reserve(std::max(2 * used_, used_ + words + kSpareWords));
}

void Encoder::grow(uint64_t words) {
  reserve(words);
  words_.resize(std::min({used_ + words + kZeroedAhead, words_.capacity(), maxWords_}));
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
  words_[tag] = pointer::describeStruct(size) | count << pointer::kKindBits;
  aim(from, tag, describeList(Width::Composite, words));
  return tag + 1;
}

void Encoder::addCopiedList(Position from, Width width, size_t count, const void* elements) {
  const size_t bytes = count * bitsOf(width) / kByteBits;
  if (bytes < kZeroedAhead * sizeof(Word)) {
    std::memcpy(bytesAt(addList(from, width, count)), elements, bytes);
    return;
  }
  // Without zeroing it first.
  const Word description = describeList(width, count);
  words_.resize(used_);
  reserve(wordsFor(width, count));
  const auto* first = static_cast<const Word*>(elements);
  words_.insert(words_.end(), first, first + bytes / sizeof(Word));
  if (const size_t rest = bytes % sizeof(Word)) std::memcpy(&words_.emplace_back(), first + bytes / sizeof(Word), rest);
  aim(from, static_cast<Position>(std::exchange(used_, words_.size())), description);
}

void Encoder::addFarList(Position from, Width width, size_t count, uint32_t segment) {
  using namespace pointer;
  const Position pad = append(2);
  words_[pad] = kFar | Word{segment} << kUpperShift;
  words_[pad + 1] = describeList(width, count);
  words_[from] = kFar | kDoubleFarFlag | Word{pad} << kFarOffsetShift | Word{kContentSegment} << kUpperShift;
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
  const Word word = words_[from] = words_[earlier];
  if ((word & pointer::kKindMask) == pointer::kFar) return;  // it does not count from its own place
  const auto offset = static_cast<int32_t>(word) >> pointer::kKindBits;
  aim(from, earlier + 1 + offset, (word >> pointer::kUpperShift << pointer::kUpperShift) | (word & pointer::kKindMask));
}

}  // namespace cilbridge::encoding
