#pragma once

#include "corelib/entry_points.h"

namespace cilbridge::corelib {

// AssemblyBuilder, ModuleBuilder and TypeBuilder.
void addEmit(EntryPoints& table);

}  // namespace cilbridge::corelib
