#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/vm/mapping.h"

namespace cilbridge::gc {
class Heap;
}

namespace cilbridge::vm {

class Thread;

// The threads that may touch the heap, and the means to stop them without signals.
//
// A thread that enters managed mode stores its mode, then loads its poll flag, with no fence. One that stops the world
// stores the flags, makes every processor fence, then loads the modes. So one of the two sees the other.
class World {
 public:
  World(gc::Heap& heap, bool alwaysPoll);

  // By the thread itself, in native mode.
  void join(Thread& thread);
  void leave(Thread& thread);

  // While one exists, every other thread is in native mode or on its way back there.
  class Stop {
   public:
    Stop(World& world, Thread& caller);
    ~Stop();
    Stop(const Stop&) = delete;
    Stop& operator=(const Stop&) = delete;

    std::span<Thread* const> threads() const { return world_.threads_; }

   private:
    World& world_;
    std::unique_lock<std::mutex> lock_;
  };

  // For a thread that has stored Managed and found its poll flag set. Keeps errno.
  void waitUntilResumed(Thread& thread);

  // For shutdown; the caller is in native mode, or null. The first makes every poll from now on reach the runtime.
  // The second stops the others for good.
  void pollForever();
  void freeze(Thread* caller);
  bool isFrozen() const { return isFrozen_.load(); }

  void fenceAllProcessors();

 private:
  void setPollFlags(bool requested);
  void waitForOthers(const Thread* caller);

  gc::Heap& heap_;
  std::mutex mutex_;  // held throughout a stop, so it is taken only in native mode
  std::vector<Thread*> threads_;
  bool alwaysPoll_;
  std::atomic<uint32_t> isStopped_ = 0;  // a futex
  std::atomic<uint32_t> waiters_ = 0;
  std::atomic<bool> isFrozen_ = false;
  const Thread* survivor_ = nullptr;  // of the freeze

  bool hasMembarrier_;
  std::mutex fencePageMutex_;
  Mapping fencePage_;
};

[[noreturn]] void sleepForever(Thread& thread);

}  // namespace cilbridge::vm
