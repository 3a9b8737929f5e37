#pragma once

#include <cstdint>

#include "metadata/blob.h"

namespace cilbridge::jit {

// The executable or shared library that this runtime's own code is in.
struct OwnImage {
  uintptr_t base = 0;
  uintptr_t size = 0;
  metadata::Blob buildId;  // empty if the linker wrote none

  static OwnImage find();
  bool contains(uintptr_t address) const { return address - base < size; }
};

}  // namespace cilbridge::jit
