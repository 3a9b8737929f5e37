#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace cilbridge::gc {

struct CgroupMemory {
  size_t limitBytes = 0;
  size_t usedBytes = 0;  // without file cache that the kernel can drop
};

// The tightest limit on this process's cgroup or an ancestor, version 1 or 2. `root` goes before /proc and /sys.
std::optional<CgroupMemory> readCgroupMemory(const std::string& root = "");

size_t defaultHeapLimit();
// The most address space that one heap should ask for.
size_t addressSpaceAllowance();
size_t lastLevelCacheSize();

}  // namespace cilbridge::gc
