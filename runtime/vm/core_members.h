#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "runtime/types/field.h"
#include "runtime/types/method.h"
#include "runtime/types/type_system.h"

namespace cilbridge::vm {

// The parts of CoreLib that the VM uses too often to look up by name.
struct CoreMembers {
  explicit CoreMembers(types::TypeSystem& types);

  types::Type& string;
  types::Type& exception;
  types::Type& wrappedException;
  types::Type& traceVector;  // of words, and of a type that CoreLib makes no array of
  types::Type& anchor;
  types::Type& dynamicCastable;
  types::Type& multicastDelegate;
  types::Field& stringEmpty;
  types::Field& stackTrace;
  types::Field& stackTraceString;
  types::Field& firstChanceHandlers;
  types::Field& runtimeTypeHandle;
  types::Field& delegateTarget;
  types::Field& delegateCode;
  types::Field& delegateAuxiliaryCode;
  std::array<uint32_t, 2> delegateCodeOffsets;  // of those two, from the object
};

// These throw Error if the type declares no such member.
types::Method& methodNamed(types::Type& type, std::string_view name, size_t parameterCount);
types::Method& methodNamed(types::Type& type, std::string_view name, std::initializer_list<types::Type*> parameters);

}  // namespace cilbridge::vm
