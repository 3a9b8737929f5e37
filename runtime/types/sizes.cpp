// What a value of a type looks like in memory.

#include <algorithm>
#include <array>

#include "runtime/types/layout.h"
#include "runtime/types/loader_lock.h"

namespace cilbridge::types {

namespace {

// Both are in the order of Storage, which ends with Struct.
constexpr size_t kScalarStorages = static_cast<size_t>(Storage::Struct);
constexpr std::array<uint8_t, kScalarStorages> kScalarSizes = {0,  1, 1, 2, 2, 4, 8, 4, 8, kPointerSize, kPointerSize,
                                                               16, 32};
constexpr std::array<Scalar, kScalarStorages> kLoneScalars = [] {
  std::array<Scalar, kScalarStorages> scalars{};
  for (size_t i = 0; i < scalars.size(); ++i) scalars[i] = {0, static_cast<Storage>(i)};
  return scalars;
}();

constexpr Layout kNoFields;

}  // namespace

uint32_t sizeOf(Storage scalar) { return kScalarSizes.at(static_cast<size_t>(scalar)); }

std::span<const Scalar> asScalarParts(Storage scalar) {
  if (scalar == Storage::Void) return {};
  return {&kLoneScalars.at(static_cast<size_t>(scalar)), 1};
}

const Layout& Type::layout() {
  if (isArray() || isTypeDesc()) return kNoFields;
  return system_->lock().once(layout_, [&]() -> const Layout& {
    const CycleGuard guard(isBeingLaidOut_, *this, "it contains itself");
    return computeLayout(*this);
  });
}

uint32_t Type::size() { return storage() == Storage::Struct ? layout().size : sizeOf(storage()); }

uint32_t Type::alignment() { return storage() == Storage::Struct ? layout().alignment : std::max(size(), 1U); }

uint32_t Type::instanceFieldBytes() { return isReferenceType() ? layout().size : size(); }

std::span<const Scalar> Type::pointerSlots() {
  switch (const Storage held = storage()) {
    case Storage::Struct: return layout().pointerSlots;
    case Storage::Reference:
    case Storage::ByRef: return asScalarParts(held);
    default: return {};
  }
}

std::span<const Scalar> Type::scalarParts() {
  return storage() == Storage::Struct ? layout().scalarParts : asScalarParts(storage());
}

}  // namespace cilbridge::types
