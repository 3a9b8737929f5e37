#pragma once

#include <string_view>

#include "runtime/types/module.h"

namespace cilbridge::corelib {

// The type that an attribute in `scope` names in Type.GetType's grammar. A name with no assembly is looked up in
// `scope` and then in CoreLib, and !n and !!n stand for the arguments in `context`. Unlike CoreLib's own parser, this
// one can run while a method is being compiled. Throws TypeLoad.
types::Type& resolveTypeName(types::Assembly& scope, std::string_view name, const types::GenericContext& context = {});

// A top-level type by "Namespace.Name", following forwarders. Null if there is none.
types::Type* findTopLevelType(types::Assembly& assembly, std::string_view fullName,
                              types::LetterCase letterCase = types::LetterCase::Exact);

}  // namespace cilbridge::corelib
