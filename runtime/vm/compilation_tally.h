#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace cilbridge::vm {

// What compiling has cost; stored code does not count. The runtime and each of its threads have one, as an extension.
struct CompilationTally {
  void add(size_t methodIlBytes, std::chrono::nanoseconds time) {
    methods.fetch_add(1, std::memory_order_relaxed);
    ilBytes.fetch_add(static_cast<int64_t>(methodIlBytes), std::memory_order_relaxed);
    nanoseconds.fetch_add(time.count(), std::memory_order_relaxed);
  }

  std::atomic<int64_t> methods = 0;
  std::atomic<int64_t> ilBytes = 0;
  std::atomic<int64_t> nanoseconds = 0;
};

}  // namespace cilbridge::vm
