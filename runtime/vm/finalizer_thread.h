#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/vm/wake_list.h"

namespace cilbridge::vm {

// Runs finalizers. It starts when the first object needs one.
class FinalizerThread {
 public:
  void requestPass(Thread& caller);
  void waitForPass(Thread& caller);

 private:
  void run(Thread& thread);

  std::atomic<bool> isStarted_ = false;
  std::atomic<const Thread*> thread_ = nullptr;
  std::atomic<uint64_t> requested_ = 0;
  std::atomic<uint64_t> served_ = 0;
  WakeList requests_;
  WakeList completions_;
};

}  // namespace cilbridge::vm
