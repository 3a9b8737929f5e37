#include "interop/remoting/encoding/struct_layout.h"

#include <bit>
#include <utility>

namespace cilbridge::encoding {

// A field takes the smallest free hole that fits it, or else a new word. What it leaves of that is at most one hole of
// each smaller size.
Slot StructLayout::add(Width width) {
  if (size_.dataWords == UINT16_MAX || size_.pointers == UINT16_MAX) failData("a type has too many fields");
  if (width == Width::Pointer) return {width, size_.pointers++};
  const auto logBits = static_cast<unsigned>(std::countr_zero(bitsOf(width)));
  unsigned hole = logBits;
  while (hole < kWordLogBits && holes_[hole] == kNoHole) ++hole;
  const uint32_t offset = hole == kWordLogBits ? size_.dataWords++ * kWordBits : std::exchange(holes_[hole], kNoHole);
  for (unsigned rest = logBits; rest < hole; ++rest) holes_[rest] = offset + (1U << rest);
  return {width, offset};
}

}  // namespace cilbridge::encoding
