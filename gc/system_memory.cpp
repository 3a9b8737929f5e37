#include "gc/system_memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <string_view>

#include "gc/mapping.h"
#include "gc/statistics.h"

namespace cilbridge::gc {
namespace {

struct CgroupVersion {
  const char* entryMarker;  // what precedes the path in /proc/self/cgroup
  const char* mount;
  const char* limitFile;
  const char* usageFile;
  const char* cacheKey;
};

constexpr std::array<CgroupVersion, 2> kCgroupVersions = {{
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes", "\ntotal_inactive_file"},
    {"0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "\ninactive_file"},
}};

// Empty if the file cannot be read.
std::string readKernelFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text(8 * kKibibyte, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

std::optional<size_t> numberAfter(std::string_view text, std::string_view key = "") {
  size_t position = text.find(key);
  if (position != std::string_view::npos) position = text.find_first_not_of(' ', position + key.size());
  if (position == std::string_view::npos) return std::nullopt;
  size_t value = 0;
  if (std::from_chars(text.data() + position, text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

size_t physicalMemory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::optional<CgroupMemory> tightestLimit(const CgroupVersion& version, const std::string& mount, std::string path) {
  size_t limit = physicalMemory();
  std::string tightest;
  for (;; path.resize(path.rfind('/'))) {
    const std::string folder = mount + path;
    if (const auto here = numberAfter(readKernelFile(folder + version.limitFile)); here && *here < limit) {
      limit = *here;
      tightest = folder;
    }
    if (path.find('/') == std::string::npos) break;
  }
  if (tightest.empty()) return std::nullopt;
  const size_t usage = numberAfter(readKernelFile(tightest + version.usageFile)).value_or(0);
  const size_t cache = numberAfter(readKernelFile(tightest + "/memory.stat"), version.cacheKey).value_or(0);
  return CgroupMemory{limit, usage - std::min(usage, cache)};
}

}  // namespace

std::optional<CgroupMemory> readCgroupMemory(const std::string& root) {
  const std::string entries = readKernelFile(root + "/proc/self/cgroup");
  for (const CgroupVersion& version : kCgroupVersions) {
    const size_t marker = entries.find(version.entryMarker);
    if (marker == std::string::npos) continue;
    const size_t begin = marker + std::string_view(version.entryMarker).size();
    return tightestLimit(version, root + version.mount, entries.substr(begin, entries.find('\n', begin) - begin));
  }
  return std::nullopt;
}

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
