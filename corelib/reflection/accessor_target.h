#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/types/field.h"
#include "runtime/types/method.h"

namespace cilbridge::corelib {

// System.Runtime.CompilerServices.UnsafeAccessorKind.
enum class AccessorKind : uint8_t { Constructor, Method, StaticMethod, Field, StaticField };

// The member that an [UnsafeAccessor] method stands for.
struct AccessorTarget {
  AccessorKind kind = AccessorKind::Constructor;
  types::Method* method = nullptr;
  types::Field* field = nullptr;
  std::vector<types::Type*> parameters;  // the accessor's, with those of [UnsafeAccessorType] in place of `object`
};

// Nothing if the method is not an accessor. Throws MissingMethod or MissingField, or BadImage if it is ill-formed.
std::optional<AccessorTarget> findAccessorTarget(types::Method& accessor);

}  // namespace cilbridge::corelib
