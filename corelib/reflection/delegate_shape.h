#pragma once

#include <cstdint>

#include "runtime/types/method.h"

namespace cilbridge::corelib {

// System.DelegateBindingFlags.
struct DelegateBinding {
  static constexpr uint32_t kStaticMethodOnly = 0x1;
  static constexpr uint32_t kInstanceMethodOnly = 0x2;
  static constexpr uint32_t kOpenOnly = 0x4;
  static constexpr uint32_t kClosedOnly = 0x8;
  static constexpr uint32_t kNeverCloseOverNull = 0x10;
  static constexpr uint32_t kIgnoreCase = 0x20;
  static constexpr uint32_t kRelaxedSignature = 0x40;
};

// A closed delegate holds its method's first argument, which may be `this`. An open one takes them all from Invoke.
enum class DelegateShape : uint8_t { Incompatible, Open, Closed };

// ECMA-335 II.14.6.1. `firstArgument` is the exact type of the object to close over, or null if that is null.
DelegateShape shapeOfDelegate(types::Method& invoke, types::Method& target, types::Type* firstArgument, uint32_t flags);

}  // namespace cilbridge::corelib
