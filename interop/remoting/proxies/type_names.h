#pragma once

#include <string_view>

#include "runtime/types/module.h"

namespace cilbridge::remoting {

// A type by its name as Type.ToString() writes it, "Ns.Outer+Inner". Null if there is none; it finds no instantiations.
types::Type* findTypeByName(types::Assembly& assembly, std::string_view name);

}  // namespace cilbridge::remoting
