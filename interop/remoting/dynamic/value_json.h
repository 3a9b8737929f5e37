#pragma once

#include "interop/remoting/dynamic/value.h"

namespace cilbridge::remoting {

// A number keeps all its digits, and "$type" is a record's type. Throws UsageError.
Value parseJsonValue(std::string_view json);

// On one line. An object is {"$object": TYPE}, and a cycle {"$cycle": LEVELS}.
std::string toJson(const Value& value);

}  // namespace cilbridge::remoting
