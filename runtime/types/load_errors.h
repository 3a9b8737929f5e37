#pragma once

// The loader's failures, worded as .NET users know them.

#include <string>
#include <string_view>

#include "metadata/blob.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

std::string qualifiedName(std::string_view nameSpace, std::string_view name);

// "Could not load type 'X' from assembly 'Y' because CAUSE."
[[noreturn]] void failTypeLoad(const Type& type, std::string_view cause);
[[noreturn]] void failMissingType(const Assembly& assembly, std::string_view nameSpace, std::string_view name);
// "Method 'M' on type 'X' from assembly 'Y' COMPLAINT."
[[noreturn]] void failBadMethod(const Type& type, std::string_view method, std::string_view complaint);
[[noreturn]] void failUnimplemented(const Type& type, std::string_view method);
// The signature is read in `referrer`.
[[noreturn]] void failMissingMethod(Type& owner, std::string_view name, const Module& referrer,
                                    metadata::Blob signature);
[[noreturn]] void failMissingField(Type& owner, std::string_view name);

}  // namespace cilbridge::types
