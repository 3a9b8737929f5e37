#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/types/type.h"

namespace cilbridge::types {

// One field of one exact type. Equality is identity.
class Field {
 public:
  Type& owner() const;
  metadata::Token token() const;
  std::string_view name() const;
  std::string displayName() const;
  uint16_t attributes() const;
  Type& type();

  bool isStatic() const;
  bool isLiteral() const;
  bool isInitOnly() const;
  bool isThreadStatic();
  bool hasInitialData() const;
  std::span<const uint8_t> initialData();  // at its RVA

  // From the start of the instance data: of the value for a value type, of the object plus 8 for a class.
  uint32_t offset();

  std::atomic<void*> vmState;  // for the layer that runs code
};

}  // namespace cilbridge::types
