#pragma once

#include <string>

#include "metadata/assembly_name.h"

namespace cilbridge::resolver {

enum class KeyCheck : uint8_t { Made, Skipped };

// Why the assembly `found` cannot stand for a reference to `wanted`; empty if it can. A reference that has no public
// key token, or is retargetable, takes any key.
std::string mismatchOf(const metadata::AssemblyName& found, const metadata::AssemblyName& wanted, KeyCheck keyCheck);

// Sixteen hexadecimal digits, or "null".
std::string tokenTextOf(const metadata::AssemblyName& name);

}  // namespace cilbridge::resolver
