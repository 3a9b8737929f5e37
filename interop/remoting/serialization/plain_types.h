#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/types/type.h"

namespace cilbridge::remoting {

// One of the framework's types that may be copied. No other is: many keep handles, or trust their fields so far that
// forged ones would corrupt memory.
struct PlainType {
  std::string_view name;                              // of the definition
  std::string_view content;                           // its class in managed/contents/; empty if it goes by fields
  std::string_view assembly = {};                     // empty for CoreLib
  bool (*isValid)(const std::byte* value) = nullptr;  // for a struct that not all bits make a value of
};

inline constexpr PlainType kTuples{"System.ValueTuple"};  // and System.Tuple, of any arity

const PlainType* findPlainType(std::string_view definitionName);
const PlainType* findPlainType(types::Type& type);

}  // namespace cilbridge::remoting
