#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace cilbridge::gc {

// 0: not yet collected. 1: survived once. 2: old.
inline constexpr int kMaxGeneration = 2;

// Bytes of objects. Large objects count in `large` alone, whatever their age or placement.
struct SpaceSizes {
  std::array<size_t, kMaxGeneration + 1> generations = {};
  size_t large = 0;
  size_t pinned = 0;

  [[nodiscard]] size_t total() const { return generations[0] + generations[1] + generations[2] + large + pinned; }
};

struct CollectionRecord {
  uint64_t index = 0;  // from 1; 0 if there has been no such collection
  int generation = 0;  // the oldest that was collected
  std::chrono::nanoseconds pause{};
  SpaceSizes before;
  SpaceSizes after;
  size_t survivedBytes = 0;  // in the generations that were collected
  size_t fragmentedBytes = 0;
  size_t committedBytes = 0;
  size_t pinnedObjects = 0;
  size_t pendingFinalizers = 0;
};

struct Statistics {
  // Collections that included each generation. A minor collection includes 0 and 1.
  std::array<uint64_t, kMaxGeneration + 1> collections = {};
  size_t liveBytes = 0;         // what the last collection left, plus what was allocated since
  uint64_t allocatedBytes = 0;  // ever; includes the few unused kilobytes of each open buffer
  size_t committedBytes = 0;
  size_t limitBytes = 0;
  size_t nurseryBytes = 0;
  size_t externalBytes = 0;
  std::chrono::nanoseconds totalPause{};
  std::chrono::nanoseconds elapsed{};  // since the heap was made
  CollectionRecord last;
  CollectionRecord lastMinor;
  CollectionRecord lastFull;
};

// Of the machine, or of the process's cgroup if that allows less.
struct SystemMemory {
  size_t totalBytes = 0;
  size_t usedBytes = 0;
};
SystemMemory querySystemMemory();

}  // namespace cilbridge::gc
