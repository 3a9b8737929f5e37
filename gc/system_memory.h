#pragma once

#include <cstddef>

namespace cilbridge::gc {

size_t physicalMemory();
size_t defaultHeapLimit();
// The most address space that one heap should ask for.
size_t addressSpaceAllowance();
size_t lastLevelCacheSize();

}  // namespace cilbridge::gc
