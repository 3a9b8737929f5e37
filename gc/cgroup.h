#pragma once

#include <cstddef>
#include <optional>
#include <string>

// What this process's control group allows, in version 1 or 2: the tightest limit on it or on an ancestor. `root` goes
// before /proc and /sys.
namespace cilbridge::gc {

struct CgroupMemory {
  size_t limitBytes = 0;
  size_t usedBytes = 0;  // without file cache that the kernel can drop
};

std::optional<CgroupMemory> readCgroupMemory(const std::string& root = "");
// The CPU quota, rounded up to whole processors.
std::optional<size_t> readCgroupProcessors(const std::string& root = "");

}  // namespace cilbridge::gc
