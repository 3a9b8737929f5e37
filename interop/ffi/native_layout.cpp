#include "interop/ffi/native_layout.h"

#include <algorithm>

#include "metadata/arena.h"
#include "metadata/error.h"

namespace cilbridge::ffi {
namespace {

uint32_t checkedSize(uint64_t size) {
  if (size > NativeLayout::kMaxSize) fail(ErrorKind::MarshalDirective, "its native form would take 2 GiB or more");
  return static_cast<uint32_t>(size);
}

void appendParts(NativeLayout& whole, const NativeLayout& member, uint32_t offset) {
  if (whole.size > NativeLayout::kMaxSizeInRegisters) {
    whole.parts.clear();
    return;
  }
  for (const NativeLayout::Part& part : member.parts) {
    whole.parts.push_back({offset + part.offset, part.size, part.isFloat});
  }
}

}  // namespace

NativeLayout NativeLayout::repeated(uint32_t count) const {
  NativeLayout array{checkedSize(uint64_t{size} * count), alignment, {}};
  if (array.size > kMaxSizeInRegisters) return array;
  for (uint32_t offset = 0; offset < array.size; offset += size) appendParts(array, *this, offset);
  return array;
}

// System V x86-64 ABI, 3.2.3. An eightbyte that holds no field counts as an integer one, as a char array there would.
types::Classification NativeLayout::classify() const {
  constexpr uint32_t kEightbyte = 8;
  const auto isMisaligned = [](const Part& part) { return part.offset % part.size != 0; };
  if (size > kMaxSizeInRegisters || std::any_of(parts.begin(), parts.end(), isMisaligned)) return {};

  types::Classification result;
  result.count = alignUp(size, kEightbyte) / kEightbyte;
  for (uint32_t index = 0; index < result.count; ++index) {
    bool hasFloat = false;
    bool hasInteger = false;
    for (const Part& part : parts) {
      if (part.offset / kEightbyte == index) (part.isFloat ? hasFloat : hasInteger) = true;
    }
    result.eightbytes[index] = hasFloat && !hasInteger ? types::EightbyteClass::Sse : types::EightbyteClass::Integer;
  }
  return result;
}

uint32_t NativeLayoutBuilder::add(const NativeLayout& field, std::optional<uint64_t> offset) {
  const uint32_t alignment = packing_ != 0 ? std::min(packing_, field.alignment) : field.alignment;
  const uint32_t start = checkedSize(offset.value_or(alignUp(layout_.size, alignment)));
  layout_.size = std::max(layout_.size, checkedSize(uint64_t{start} + field.size));
  layout_.alignment = std::max(layout_.alignment, alignment);
  appendParts(layout_, field, start);
  return start;
}

NativeLayout NativeLayoutBuilder::finish(uint64_t declaredSize) {
  const uint32_t padded =
      declaredSize != 0 ? std::max(layout_.size, checkedSize(declaredSize)) : alignUp(layout_.size, layout_.alignment);
  layout_.size = std::max(padded, 1U);
  return layout_;
}

}  // namespace cilbridge::ffi
