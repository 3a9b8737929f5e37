#pragma once

#include <cstdint>
#include <vector>

#include "metadata/rows.h"

namespace cilbridge::corelib {

// The file of an assembly that has this identity and defines nothing but <Module> (ECMA-335 II.24 and II.25).
std::vector<uint8_t> makeEmptyImage(const metadata::AssemblyRow& assembly, const metadata::ModuleRow& module);

}  // namespace cilbridge::corelib
