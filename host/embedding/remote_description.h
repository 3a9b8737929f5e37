#pragma once

#include "host/embedding/values.h"
#include "interop/remoting/dynamic/dynamic_object.h"

namespace cilbridge::embedding {

// What cilbridge_describe gives.
OwnedValue describeRemote(const remoting::DynamicObject& object, uint32_t typeNumber);

// Puts the last arguments, which have these names, in the order of a method's parameters. Throws Refusal.
void orderByName(const remoting::DynamicObject& object, std::string_view method, std::span<const char* const> names,
                 remoting::Value::List& arguments);

}  // namespace cilbridge::embedding
