#pragma once

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <functional>
#include <span>

#include "runtime/vm/mapping.h"

namespace cilbridge::vm {
class Thread;
}

namespace cilbridge::diagnostics {

struct Sample {
  size_t serial;  // ascending; see Sampler::nextSerial
  uint64_t thread;
  std::chrono::nanoseconds threadTime;   // of CPU, since the thread began
  uintptr_t nativeAddress;               // 0 if it was in managed code
  std::span<const uintptr_t> addresses;  // an instruction of each managed frame, innermost first
};

// Records the stack of whichever thread is running each time that the process has used a little more CPU. An extension
// of the Runtime. The timer and its signal belong to the process, so only one may run.
class Sampler {
 public:
  static constexpr size_t kMaxDepth = 1024;
  static constexpr size_t kCapacity = size_t{256} << 20;

  static void start();
  void stop(vm::Thread& thread);  // with a last sample, so that even the shortest run has one

  size_t nextSerial() const { return usedWords_.load(); }
  bool isFull() const { return usedWords_.load() > kCapacity / sizeof(uintptr_t); }
  void forEachSample(const std::function<void(const Sample&)>& visit) const;

 private:
  static void onTick(int signal, siginfo_t* info, void* context);
  void record(const Sample& sample);

  vm::Mapping memory_{kCapacity};
  std::atomic<size_t> usedWords_ = 0;
};

}  // namespace cilbridge::diagnostics
