#pragma once

#include <cstdint>
#include <vector>

namespace cilbridge::corelib {

// The PDB that came with an assembly's bytes. An extension of the Assembly.
struct LoadedSymbols {
  std::vector<uint8_t> bytes;
};

}  // namespace cilbridge::corelib
