#pragma once

#include <cstdint>
#include <vector>

#include "metadata/blob.h"
#include "runtime/types/module.h"

namespace cilbridge::corelib {

// The resolution scope by which the dynamic module `target` names the top-level types of `assembly`.
metadata::Token scopeOf(types::Module& target, types::Assembly& assembly);

// A field's or method's signature in `source`, respelled with the tokens of the dynamic module `target`. No type is
// loaded, so it may name unfinished ones.
std::vector<uint8_t> importSignature(types::Module& target, types::Module& source, metadata::Blob signature);

}  // namespace cilbridge::corelib
