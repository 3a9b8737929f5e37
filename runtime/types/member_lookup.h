#pragma once

#include <string_view>

#include "metadata/blob.h"
#include "runtime/types/module.h"

namespace cilbridge::types {

// The field or method that a MemberRef of `referrer` names, in `parent` or the nearest base type that has it.
// Throws MissingField or MissingMethod.
Member lookUpMember(Type& parent, std::string_view name, Module& referrer, metadata::Blob signature);

}  // namespace cilbridge::types
