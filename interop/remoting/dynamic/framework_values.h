#pragma once

#include "interop/remoting/description/description.h"
#include "interop/remoting/dynamic/value.h"

// The framework's types that a Value shows by what they mean, not by their fields.
namespace cilbridge::remoting {

// Both have two fields: a Nullable<T> hasValue and value, and the items of such a dictionary key and value.
bool isNullable(const Description& description, const std::string& typeName);
bool isKeyedByText(const Description& description, const std::string& typeName);

// Decimal, the dates and times, and Guid. Their text is what System.Text.Json writes.
Value fromFields(Value::Record record);  // any other type's record stays as it is
bool isWrittenAsText(std::string_view typeName);
Value::Record toFields(std::string_view typeName, std::string_view text);  // throws UsageError

}  // namespace cilbridge::remoting
