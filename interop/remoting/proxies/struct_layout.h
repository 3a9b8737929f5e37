#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cilbridge::remoting {

// The size of a value in a Cap'n Proto struct or list. Each is the base-2 logarithm of its bits, but for Pointer.
enum class Width : uint8_t { Bit = 0, Byte = 3, TwoBytes = 4, FourBytes = 5, EightBytes = 6, Pointer };

// Where the stock schema compiler would put fields of these widths, declared in this order.
struct StructLayout {
  struct Slot {
    Width width;
    uint32_t offset;  // in bits into the data section, or an index into the pointer section
  };

  static StructLayout of(std::span<const Width> widths);

  std::vector<Slot> slots;
  uint16_t dataWords = 0;
  uint16_t pointers = 0;
};

}  // namespace cilbridge::remoting
