#pragma once

#include <cstdint>

#include "metadata/token.h"

namespace cilbridge::types {

// What one pass over a definition's attributes and method names reveals. Its instantiations share it.
struct Traits {
  metadata::Token defaultConstructor;
  metadata::Token typeInitializer;
  uint32_t inlineArrayLength = 0;
  bool isByRefLike = false;
  bool mayOverrideFinalize = false;  // if not, the virtual table need not be built to find the finalizer
};

}  // namespace cilbridge::types
