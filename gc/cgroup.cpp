#include "gc/cgroup.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "gc/kernel_files.h"
#include "gc/system_memory.h"

namespace cilbridge::gc {
namespace {

struct Hierarchy {
  bool isUnified = false;            // version 2
  std::vector<std::string> folders;  // the process's own first, then its ancestors'
};

std::vector<std::string> foldersUpFrom(const std::string& mount, std::string_view path) {
  std::vector<std::string> folders = {mount + std::string(path)};
  while (path.size() > 1 && path.starts_with('/')) {
    path = path.substr(0, path.rfind('/'));
    folders.push_back(mount + std::string(path));
  }
  return folders;
}

// A line of /proc/self/cgroup is "id:controllers:path". That of version 2 lists none, and has all that no other names.
Hierarchy hierarchyOf(const std::string& root, const std::string& controller) {
  const std::string mount = root + "/sys/fs/cgroup";
  const std::string text = readKernelFile(root + "/proc/self/cgroup");
  const std::string ownMount = mount + '/' + controller;  // in version 1
  Hierarchy unified;
  for (std::string_view rest = text; !rest.empty();) {
    const auto takeUntil = [&rest](char separator) {
      const std::string_view field = rest.substr(0, rest.find(separator));
      rest.remove_prefix(std::min(field.size() + 1, rest.size()));
      return field;
    };
    takeUntil(':');
    const std::string controllers(takeUntil(':'));
    const std::string_view path = takeUntil('\n');
    if (controllers.empty()) unified = {true, foldersUpFrom(mount, path)};
    if ((',' + controllers + ',').find(',' + controller + ',') != std::string::npos) {
      return {false, foldersUpFrom(ownMount, path)};
    }
  }
  return unified;
}

struct MemoryFiles {
  const char* limit;
  const char* usage;
  const char* cacheKey;  // in memory.stat
};

constexpr MemoryFiles kUnifiedMemory = {"/memory.max", "/memory.current", "\ninactive_file"};
constexpr MemoryFiles kSeparateMemory = {"/memory.limit_in_bytes", "/memory.usage_in_bytes", "\ntotal_inactive_file"};

std::optional<size_t> processorsIn(const std::string& folder, bool isUnified) {
  const std::string text = readKernelFile(folder + (isUnified ? "/cpu.max" : "/cpu.cfs_quota_us"));
  const size_t quota = numberAfter(text).value_or(0);
  if (quota == 0) return std::nullopt;
  const size_t period =
      (isUnified ? numberAfter(text, " ") : numberAfter(readKernelFile(folder + "/cpu.cfs_period_us"))).value_or(0);
  if (period == 0) return std::nullopt;
  return (quota + period - 1) / period;
}

}  // namespace

std::optional<CgroupMemory> readCgroupMemory(const std::string& root) {
  const Hierarchy hierarchy = hierarchyOf(root, "memory");
  const MemoryFiles& files = hierarchy.isUnified ? kUnifiedMemory : kSeparateMemory;
  size_t limit = physicalMemory();
  std::string tightest;
  for (const std::string& folder : hierarchy.folders) {
    if (const auto here = numberAfter(readKernelFile(folder + files.limit)); here && *here < limit) {
      limit = *here;
      tightest = folder;
    }
  }
  if (tightest.empty()) return std::nullopt;
  const size_t usage = numberAfter(readKernelFile(tightest + files.usage)).value_or(0);
  const size_t cache = numberAfter(readKernelFile(tightest + "/memory.stat"), files.cacheKey).value_or(0);
  return CgroupMemory{limit, usage - std::min(usage, cache)};
}

std::optional<size_t> readCgroupProcessors(const std::string& root) {
  const Hierarchy hierarchy = hierarchyOf(root, "cpu");
  std::optional<size_t> fewest;
  for (const std::string& folder : hierarchy.folders) {
    const std::optional<size_t> here = processorsIn(folder, hierarchy.isUnified);
    if (here && (!fewest || *here < *fewest)) fewest = here;
  }
  return fewest;
}

}  // namespace cilbridge::gc
