#include "runtime/vm/world.h"

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "metadata/error.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

bool membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

void futex(std::atomic<uint32_t>& word, int operation, int value) {
  syscall(SYS_futex, &word, operation, value, nullptr, nullptr, 0);
}

// A thread leaves managed mode with a plain store and wakes nobody, so waiting for one has to poll.
class Backoff {
 public:
  void wait() {
    if (rounds_ < kSpins) {
      __builtin_ia32_pause();
    } else if (rounds_ < kSpins + kYields) {
      sched_yield();
    } else {
      usleep(kSleepMicroseconds);
      return;
    }
    ++rounds_;
  }

 private:
  static constexpr unsigned kSpins = 200;
  static constexpr unsigned kYields = 8;
  static constexpr unsigned kSleepMicroseconds = 20;

  unsigned rounds_ = 0;
};

}  // namespace

World::World(gc::Heap& heap, bool alwaysPoll)
    : heap_(heap), alwaysPoll_(alwaysPoll), hasMembarrier_(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) {
  if (hasMembarrier_) return;
  fencePage_ = Mapping(static_cast<size_t>(getpagesize()));
  mlock(fencePage_.data(), fencePage_.size());
}

void World::join(Thread& thread) {
  const std::lock_guard lock(mutex_);
  threads_.push_back(&thread);
  heap_.attach(thread.state().buffer);
  thread.context().pollRequested.store(alwaysPoll_ ? 1 : 0);
}

void World::leave(Thread& thread) {
  const std::lock_guard lock(mutex_);
  heap_.detach(BorrowedBuffer(thread).get());
  std::erase(threads_, &thread);
}

World::Stop::Stop(World& world, Thread& caller) : world_(world), lock_(world.mutex_, std::defer_lock) {
  {
    const NativeScope native(caller);
    lock_.lock();
    if (world.isFrozen() && &caller != world.survivor_) lock_.unlock();  // the end of this scope never returns
    // Those that the last stop held get to run first, or a loop of collections would starve them.
    for (Backoff backoff; world.waiters_.load() != 0;) backoff.wait();
  }
  world.isStopped_.store(1);
  world.setPollFlags(true);
  world.waitForOthers(&caller);
}

World::Stop::~Stop() {
  world_.setPollFlags(world_.alwaysPoll_);
  world_.isStopped_.store(0);
  if (world_.waiters_.load() != 0) futex(world_.isStopped_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void World::waitUntilResumed(Thread& thread) {
  while (isStopped_.load() != 0) {
    const int savedErrno = errno;
    ++waiters_;
    thread.enterNativeMode();
    while (isStopped_.load() != 0) futex(isStopped_, FUTEX_WAIT_PRIVATE, 1);
    thread.context().mode.store(ThreadMode::Managed);
    --waiters_;
    errno = savedErrno;
  }
  if (isFrozen_.load() && &thread != survivor_) sleepForever(thread);
}

void World::pollForever() {
  const std::lock_guard lock(mutex_);
  alwaysPoll_ = true;
  setPollFlags(true);
}

void World::freeze(Thread* caller) {
  const std::lock_guard lock(mutex_);
  if (isFrozen_.load()) return;
  survivor_ = caller;
  isFrozen_.store(true);
  waitForOthers(caller);
}

void World::setPollFlags(bool requested) {
  for (Thread* thread : threads_) thread->context().pollRequested.store(requested ? 1 : 0, std::memory_order_release);
}

void World::waitForOthers(const Thread* caller) {
  if (threads_.size() == 1 && threads_.front() == caller) return;
  fenceAllProcessors();
  Backoff backoff;
  for (Thread* thread : threads_) {
    if (thread == caller) continue;
    while (thread->context().mode.load(std::memory_order_acquire) == ThreadMode::Managed) backoff.wait();
  }
}

void World::fenceAllProcessors() {
  if (hasMembarrier_) {
    CILBRIDGE_CHECK(membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED), "membarrier failed after it was registered");
    return;
  }
  // Revoking access to a dirty page makes the kernel interrupt every processor that runs this process.
  const std::lock_guard lock(fencePageMutex_);
  CILBRIDGE_CHECK(mprotect(fencePage_.data(), fencePage_.size(), PROT_READ | PROT_WRITE) == 0, "mprotect failed");
  fencePage_.as<std::atomic<uint32_t>>()->fetch_add(1);
  CILBRIDGE_CHECK(mprotect(fencePage_.data(), fencePage_.size(), PROT_NONE) == 0, "mprotect failed");
}

void sleepForever(Thread& thread) {
  thread.enterNativeMode();
  for (;;) pause();
}

}  // namespace cilbridge::vm
