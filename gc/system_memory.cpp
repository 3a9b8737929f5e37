#include "gc/system_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "gc/cgroup.h"
#include "gc/kernel_files.h"
#include "gc/mapping.h"
#include "gc/statistics.h"

namespace cilbridge::gc {

size_t physicalMemory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

SystemMemory querySystemMemory() {
  if (const auto cgroup = readCgroupMemory()) return {cgroup->limitBytes, cgroup->usedBytes};
  const size_t total = physicalMemory();
  const auto available = numberAfter(readKernelFile("/proc/meminfo"), "MemAvailable:");
  return {total, available ? total - std::min(total, *available * kKibibyte) : 0};
}

size_t defaultHeapLimit() {
  // Going past a cgroup's limit kills the process, so leave room for code, stacks and the collector's tables.
  const auto cgroup = readCgroupMemory();
  return cgroup ? cgroup->limitBytes / 4 * 3 : physicalMemory();
}

size_t addressSpaceAllowance() {
  constexpr size_t kMostUseful = kMebibyte * kMebibyte;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0) return kMostUseful;
  return std::min<size_t>(limit.rlim_cur / 2, kMostUseful);
}

size_t lastLevelCacheSize() { return static_cast<size_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L)); }

}  // namespace cilbridge::gc
