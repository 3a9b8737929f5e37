#include "interop/remoting/encoding/decoder.h"

namespace cilbridge::encoding {
Decoder::Decoder(Segment framed) : words_(framed) {
  if (framed.empty()) failData("the message is empty");
  const auto entry = [&](size_t index) {
    return static_cast<uint32_t>(framed[index / 2] >> index % 2 * pointer::kUpperShift);
  };
  const size_t count = size_t{entry(0)} + 1;
  size_t offset = count / 2 + 1;
  if (offset > framed.size()) failData("the message ends inside its segment table");
  segments_.reserve(count);
  for (size_t i = 1; i <= count; ++i) {
    if (entry(i) > framed.size() - offset) failData("the message ends inside a segment");
    segments_.push_back(framed.subspan(offset, entry(i)));
    offset += entry(i);
  }
}

Decoder Decoder::ofSegment(Segment segment) {
  Decoder decoder;
  decoder.words_ = segment;
  decoder.segments_.push_back(segment);
  return decoder;
}

Pointer Decoder::pointerAt(const void* address) const {
  const auto* word = static_cast<const Word*>(address);
  for (uint32_t i = 0; i < segments_.size(); ++i) {
    if (word >= segments_[i].data() && word < segments_[i].data() + segments_[i].size()) return {word, i};
  }
  return {};
}

Target Decoder::followOther(Pointer from) const {
  if (from.isFar()) {
    const bool isDouble = (*from.word & pointer::kDoubleFarFlag) != 0;
    const uint32_t segment = pointer::upperHalfOf(*from.word);
    const Word* pad = locate(segment, pointer::farOffsetOf(*from.word), isDouble ? 2 : 1);
    if (isDouble) return describe(pad[1], pointer::upperHalfOf(pad[0]), pointer::farOffsetOf(pad[0]));
    from = {pad, segment};
    if (from.isNull()) return {};
  }
  return describe(*from.word, from.segment, offsetOf(from));
}

Target Decoder::describe(Word description, uint32_t segment, int64_t offset) const {
  Target target{.segment = segment};
  if ((description & pointer::kKindMask) == pointer::kStruct) {
    target.kind = Target::Kind::Struct;
    target.size = pointer::structSizeOf(description);
  } else if ((description & pointer::kKindMask) == pointer::kList) {
    target.kind = Target::Kind::List;
    target.width = static_cast<Width>(pointer::upperHalfOf(description) & pointer::kWidthMask);
    target.count = static_cast<uint32_t>(description >> pointer::kCountShift);
    if (target.width == Width::Composite) {
      const Word tag = *locate(segment, offset++, uint64_t{target.count} + 1);
      target.size = pointer::structSizeOf(tag);
      target.count = static_cast<uint32_t>(tag) >> pointer::kKindBits;
    }
  } else if (static_cast<uint32_t>(description) == pointer::kOther) {
    return {.kind = Target::Kind::Capability, .count = pointer::upperHalfOf(description)};
  } else {
    failData("a pointer is of no known kind");
  }
  target.start = locate(segment, offset, target.words());
  return target;
}

Target Decoder::listAt(Pointer from, Width width) const {
  const Target target = follow(from);
  if (target.kind != Target::Kind::Null && (target.kind != Target::Kind::List || target.width != width)) {
    failData("expected a list with elements of another size");
  }
  return target;
}

std::string_view Decoder::textOf(const Target& list) {
  if (list.kind == Target::Kind::Null) return {};
  const auto* text = reinterpret_cast<const char*>(list.start);
  if (list.kind != Target::Kind::List || list.width != Width::Byte || list.count == 0 || text[list.count - 1] != '\0') {
    failData("expected text");
  }
  return {text, list.count - 1};
}

bool Decoder::hasIdentity(const Target& list) const {
  if (list.width == Width::Composite || list.words() != 0) return true;
  return list.start != words_.data() + words_.size() && *list.start == kEmptyListMark;
}

}  // namespace cilbridge::encoding
