#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/vm/mapping.h"

namespace cilbridge::vm {

class Thread;

// Collects the first time that each site is reached, and after that for a fixed share of the time.
class GcStress {
 public:
  GcStress();

  // The site is where the thread last left managed code, together with the C++ caller if there is one.
  void reach(Thread& thread, const void* nativeCaller);

 private:
  bool isNew(uintptr_t site);
  bool isDue(Thread& thread) const;
  void collectNow(Thread& thread);

  Mapping sites_;  // an open hash table
  std::atomic<int64_t> nextDue_ = 0;
  std::atomic<int64_t> timeInMinor_ = 0;
  std::atomic<int64_t> timeInFull_ = 0;
};

}  // namespace cilbridge::vm
