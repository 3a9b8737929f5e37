#pragma once

#include <string>
#include <string_view>

#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {

// The exception type that a peer names, if a caller of the contracts may be given one; else null. Its assembly must be
// the framework's, one that declares one of them, or one that those refer to.
types::Type* findAllowedException(vm::Runtime& runtime, types::TypeList contracts, const std::string& assemblyName,
                                  std::string_view typeName);

}  // namespace cilbridge::remoting
