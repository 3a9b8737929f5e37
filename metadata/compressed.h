#pragma once

#include <cstdint>
#include <vector>

namespace cilbridge::metadata {

// ECMA-335 II.23.2.
inline void appendCompressed(std::vector<uint8_t>& bytes, uint32_t value) {
  constexpr uint32_t kMaxInTwoBytes = 0x3FFF;
  constexpr uint32_t kTwoByteTag = 0x8000;
  constexpr uint32_t kFourByteTag = 0xC0000000;
  uint32_t size = 1;
  if (value > kMaxInTwoBytes) {
    size = sizeof(uint32_t);
    value |= kFourByteTag;
  } else if (value > INT8_MAX) {
    size = sizeof(uint16_t);
    value |= kTwoByteTag;
  }
  while (size-- > 0) bytes.push_back(static_cast<uint8_t>(value >> size * UINT8_WIDTH));
}

}  // namespace cilbridge::metadata
