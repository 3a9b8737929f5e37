#pragma once

#include <array>

#include "interop/remoting/encoding/words.h"

namespace cilbridge::encoding {

// Places fields where the stock schema compiler would, if they were declared in the same order.
class StructLayout {
 public:
  Slot add(Width width);  // throws DataError when the struct is full
  StructSize size() const { return size_; }

 private:
  static constexpr unsigned kWordLogBits = 6;
  static constexpr uint32_t kNoHole = 0;  // the first field always lies there

  StructSize size_;
  std::array<uint32_t, kWordLogBits> holes_{};  // by the logarithm of their bits
};

}  // namespace cilbridge::encoding
