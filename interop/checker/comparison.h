#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "interop/checker/shape.h"

namespace cilbridge::checker {

struct Mismatch {
  std::string_view kind;
  std::string message;
  std::string fix;  // may be empty
};

// Where a declaration disagrees with the function. What C leaves open, such as a void* or a buffer of bytes, agrees
// with anything.
std::vector<Mismatch> compare(const Prototype& declared, const Prototype& native);

// Whether the limits of a Shape keep `compare` from seeing all that both sides declare.
bool isComparedInPart(const Prototype& declared, const Prototype& native);

}  // namespace cilbridge::checker
