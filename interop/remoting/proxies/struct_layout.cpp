#include "interop/remoting/proxies/struct_layout.h"

#include <array>

namespace cilbridge::remoting {
namespace {

constexpr auto kWordLogBits = static_cast<unsigned>(Width::EightBytes);

// A field takes the smallest free hole that fits it, or else a new word. What it leaves of that is at most one hole of
// each smaller size.
class DataSection {
 public:
  uint32_t allocate(unsigned logBits) {
    unsigned size = logBits;
    while (size < kWordLogBits && holes_[size] == kNoHole) ++size;
    uint32_t offset = 0;
    if (size == kWordLogBits) {
      offset = uint32_t{words_++} << kWordLogBits;
    } else {
      offset = holes_[size];
      holes_[size] = kNoHole;
    }
    for (unsigned rest = logBits; rest < size; ++rest) holes_[rest] = offset + (1U << rest);
    return offset;
  }

  uint16_t words() const { return words_; }

 private:
  static constexpr uint32_t kNoHole = 0;  // the first field always lies there

  std::array<uint32_t, kWordLogBits> holes_{};
  uint16_t words_ = 0;
};

}  // namespace

StructLayout StructLayout::of(std::span<const Width> widths) {
  StructLayout layout;
  DataSection data;
  for (const Width width : widths) {
    layout.slots.push_back(
        {width, width == Width::Pointer ? layout.pointers++ : data.allocate(static_cast<unsigned>(width))});
  }
  layout.dataWords = data.words();
  return layout;
}

}  // namespace cilbridge::remoting
