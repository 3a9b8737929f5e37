#pragma once

#include <cstdint>
#include <span>

#include "runtime/types/type.h"

namespace cilbridge::types {

constexpr uint32_t kPointerSize = 8;

struct PlacedField {
  Storage storage = Storage::Void;  // Void for a static field
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t alignment = 1;
  Type* structType = nullptr;
};

// The instance data of a class or value type. Offsets count from its start.
struct Layout {
  std::span<const PlacedField> fields;   // those that the type itself declares, in metadata order
  std::span<const Scalar> pointerSlots;  // inherited ones too
  std::span<const Scalar> scalarParts;
  uint32_t size = 0;
  uint32_t alignment = 1;
  bool isAuto = true;
};

uint32_t sizeOf(Storage scalar);
std::span<const Scalar> asScalarParts(Storage scalar);

// Places the fields as CoreCLR does, since programs can see sizes and offsets. The caller holds the loader lock.
const Layout& computeLayout(Type& type);

}  // namespace cilbridge::types
