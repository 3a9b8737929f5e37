#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/types/type_system.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// A method of CoreLib that the runtime calls. A framework that lacks it is not one that we support.
inline types::Method& coreLibMethod(vm::Thread& thread, std::string_view nameSpace, std::string_view type,
                                    std::string_view name, size_t parameterCount) {
  return vm::methodNamed(thread.types().coreType(nameSpace, type), name, parameterCount);
}

}  // namespace cilbridge::corelib
