#include <atomic>
#include <cerrno>
#include <future>
#include <string>
#include <thread>

#include "fixture.h"
#include "runtime/vm/shutdown.h"

namespace cilbridge::vm {
namespace {

using Threads = VmTest;

TEST_F(Threads, CollectionsStopEveryThreadAndUpdateItsRoots) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 20;
  std::atomic<int> intact = 0;
  for (int i = 0; i < kThreads; ++i) {
    Thread::create(runtime).start(thread, nullptr, 0, [&](Thread& worker) {
      const std::string name = std::to_string(worker.managedId());
      for (int round = 0; round < kRounds; ++round) {
        const Root string(worker, makeString(worker, name));
        collect(worker, round % 2 == 0 ? gc::CollectionKind::Minor : gc::CollectionKind::Full);
        worker.poll();
        if (StringView(string).utf8() == name) ++intact;
      }
    });
  }
  runtime.waitForForegroundThreads(thread);
  EXPECT_EQ(intact, kThreads * kRounds);
}

TEST_F(Threads, AThreadInNativeModeDoesNotDelayACollectionAndKeepsErrno) {
  std::promise<void> blocked;
  std::promise<void> released;
  std::string seen;
  int seenErrno = 0;
  Thread::create(runtime).start(thread, nullptr, 0, [&](Thread& worker) {
    const Root string(worker, makeString(worker, "blocked"));
    {
      const NativeScope native(worker);
      blocked.set_value();
      released.get_future().wait();
      errno = EDOM;
    }
    seenErrno = errno;
    seen = StringView(string).utf8();
  });
  {
    const NativeScope native(thread);
    blocked.get_future().wait();
  }
  collectBothWays();
  released.set_value();
  collectBothWays();
  runtime.waitForForegroundThreads(thread);
  EXPECT_EQ(seen, "blocked");
  EXPECT_EQ(seenErrno, EDOM);
}

TEST_F(Threads, ParkingTakesAPermitOrAnInterrupt) {
  EXPECT_EQ(thread.park(deadlineAfter(0)), ParkResult::TimedOut);
  thread.unpark();
  EXPECT_EQ(thread.park(), ParkResult::Unparked);
  thread.interrupt();
  EXPECT_EQ(thread.park(deadlineAfter(0), Interruptible::No), ParkResult::TimedOut);
  EXPECT_EQ(thread.park(), ParkResult::Interrupted);
  EXPECT_FALSE(thread.takeInterrupt());
}

TEST_F(Threads, ShutdownEndsParkedAndPollingThreads) {
  std::atomic<int> ended = 0;
  const std::array<Thread::Callback, 2> steps = {[](Thread& worker) { worker.park(); },
                                                 [](Thread& worker) { worker.poll(); }};
  for (const Thread::Callback& step : steps) {
    Thread& worker = Thread::create(runtime);
    worker.addExitCallback([&](Thread&) { ++ended; });
    worker.start(thread, nullptr, 0, [&step](Thread& self) {
      for (;;) step(self);
    });
  }
  EXPECT_TRUE(runtime.shutDown());
  EXPECT_EQ(ended, 2);
}

TEST_F(Threads, ShutdownNamesAThreadInNativeCodeAndCanBeRepeated) {
  std::promise<void> entered;
  std::promise<void> mayLeave;
  Thread& worker = Thread::create(runtime);
  worker.start(thread, nullptr, 0, [&](Thread& self) {
    const NativeScope native(self);
    entered.set_value();
    mayLeave.get_future().wait();
  });
  entered.get_future().wait();
  beginShutdown(thread);
  EXPECT_FALSE(awaitOtherThreads(thread, std::chrono::milliseconds(1)));
  EXPECT_EQ(describeOtherThreads(thread),
            std::vector{"thread " + std::to_string(worker.nativeId()) + " is in native code"});
  mayLeave.set_value();
  EXPECT_TRUE(awaitOtherThreads(thread, std::chrono::minutes(1)));
}

TEST_F(Threads, AForeignThreadMayExitWhileItsRuntimeIsDestroyed) {
  for (int round = 0; round < 20; ++round) {
    std::optional<Runtime> other(std::in_place, frameworkResolver());
    std::promise<void> left;
    std::thread guest([&, &visited = *other] {
      { const RuntimeScope scope(visited); }
      left.set_value();
    });
    left.get_future().wait();
    EXPECT_TRUE(other->shutDown());
    other.reset();
    guest.join();
  }
}

TEST_F(Threads, AForeignThreadStaysAttachedUntilItExits) {
  Thread* first = nullptr;
  Thread* second = nullptr;
  Root managed(thread);
  {
    const NativeScope native(thread);
    std::thread([&] {
      first = &RuntimeScope(runtime).thread();
      const RuntimeScope again(runtime);
      second = &again.thread();
      managed.set(second->managedObject());
    }).join();
  }
  EXPECT_EQ(first, second);
  EXPECT_EQ(first->status(), ThreadStatus::Ended);
  EXPECT_TRUE(fieldOf<bool>(managed, "_isDead"));
  const int32_t id = fieldOf<int32_t>(managed, "_managedThreadId");
  first->releaseManagedObject();
  EXPECT_EQ(Thread::create(runtime).managedId(), id);
}

TEST_F(Threads, ScopesOfTwoRuntimesNest) {
  Runtime other(frameworkResolver());
  {
    const RuntimeScope inner(other);
    EXPECT_EQ(&Thread::current()->runtime(), &other);
  }
  EXPECT_EQ(Thread::current(), &thread);
  runtime.extension<int>() = 1;
  EXPECT_EQ(other.extension<int>(), 0);
  EXPECT_EQ(runtime.extension<int>(), 1);
}

}  // namespace
}  // namespace cilbridge::vm
