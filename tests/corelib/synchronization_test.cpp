#include <array>
#include <string>

#include "fixture.h"
#include "runtime/vm/collection.h"
#include "runtime/vm/monitor.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/wait.h"

namespace cilbridge::corelib {
namespace {

using vm::MonitorResult;
using vm::WaitHandle;
using vm::WaitStatus;

class Monitors : public RuntimeTest {
 protected:
  gc::Object* makeObject() { return vm::allocateObject(thread, thread.types().core(types::CoreType::Object)); }

  void inflate(const vm::Root& object) {
    vm::enterMonitor(thread, object);
    vm::waitOnMonitor(thread, object, vm::deadlineAfter(0));
    vm::exitMonitor(thread, object);
  }

  vm::Root gate{thread, makeObject()};
};

TEST_F(Monitors, CountEntriesPastWhatAThinLockHolds) {
  constexpr int kEntries = 1000;
  for (int entry = 0; entry < kEntries; ++entry) ASSERT_TRUE(vm::tryEnterMonitor(thread, gate));
  for (int entry = 0; entry < kEntries; ++entry) ASSERT_EQ(vm::exitMonitor(thread, gate), MonitorResult::Done);
  EXPECT_FALSE(vm::ownsMonitor(thread, gate));
  EXPECT_EQ(vm::exitMonitor(thread, gate), MonitorResult::NotOwner);
}

TEST_F(Monitors, RefuseAThreadThatIsNotTheOwner) {
  ASSERT_TRUE(vm::enterUncontended(thread, gate));
  together(1, [&](vm::Thread& other, int) {
    EXPECT_EQ(vm::exitMonitor(other, gate), MonitorResult::NotOwner);
    EXPECT_EQ(vm::pulseMonitor(other, gate), MonitorResult::NotOwner);
    EXPECT_EQ(vm::waitOnMonitor(other, gate), MonitorResult::NotOwner);
    EXPECT_EQ(vm::enterMonitor(other, gate, vm::deadlineAfter(1)), MonitorResult::TimedOut);
    other.interrupt();
    EXPECT_EQ(vm::enterMonitor(other, gate), MonitorResult::Interrupted);
  });
  EXPECT_EQ(vm::exitMonitor(thread, gate), MonitorResult::Done);  // the other thread inflated it meanwhile
}

TEST_F(Monitors, ExcludeEachOtherWhileTheObjectMoves) {
  constexpr int kThreads = 4;
  constexpr int kRounds = 20'000;
  constexpr int kRoundsPerCollection = 4000;
  int total = 0;
  together(kThreads, [&](vm::Thread& self, int) {
    for (int round = 0; round < kRounds; ++round) {
      ASSERT_EQ(vm::enterMonitor(self, gate), MonitorResult::Done);
      const int seen = total;
      if (round % kRoundsPerCollection == 0) vm::collect(self, gc::CollectionKind::Exhaustive);
      total = seen + 1;
      ASSERT_EQ(vm::exitMonitor(self, gate), MonitorResult::Done);
    }
  });
  EXPECT_EQ(total, kThreads * kRounds);
}

TEST_F(Monitors, WaitReleasesEveryEntryAndRestoresThem) {
  constexpr int kThreads = 3;
  std::string order;
  together(kThreads, [&](vm::Thread& self, int index) {
    for (int round = 0; round < 3; ++round) {
      vm::enterMonitor(self, gate);
      vm::enterMonitor(self, gate);
      while (std::ssize(order) % kThreads != index) vm::waitOnMonitor(self, gate);
      order += std::to_string(index);
      vm::pulseAllMonitor(self, gate);
      EXPECT_EQ(vm::exitMonitor(self, gate), MonitorResult::Done);
      EXPECT_EQ(vm::exitMonitor(self, gate), MonitorResult::Done);
    }
  });
  EXPECT_EQ(order, "012012012");
}

TEST_F(Monitors, OfDeadObjectsAreUsedAgain) {
  constexpr uint32_t kObjects = 1000;
  constexpr uint32_t kObjectsPerCollection = 50;
  inflate(gate);
  vm::enterMonitor(thread, gate);
  for (uint32_t made = 0; made < kObjects; ++made) {
    const vm::Root object(thread, makeObject());
    inflate(object);
    ASSERT_FALSE(vm::ownsMonitor(thread, object));
    ASSERT_LT(vm::lockWordOf(object) & ~vm::lock_word::kInflated, kObjects / 4);
    if (made % kObjectsPerCollection == 0) vm::collect(thread, gc::CollectionKind::Full);
  }
  EXPECT_TRUE(vm::ownsMonitor(thread, gate));
}

class Waits : public RuntimeTest {
 protected:
  WaitStatus poll(WaitHandle handle) { return waits.wait(thread, {&handle, 1}, {vm::deadlineAfter(0)}).status; }

  vm::WaitSystem& waits = runtime.extension<vm::WaitSystem>();
};

TEST_F(Waits, OnlyAnAutomaticEventResetsItself) {
  const WaitHandle automatic = waits.createEvent(vm::EventReset::Automatic, true);
  const WaitHandle manual = waits.createEvent(vm::EventReset::Manual, true);
  EXPECT_EQ(poll(automatic), WaitStatus::Done);
  EXPECT_EQ(poll(automatic), WaitStatus::TimedOut);
  EXPECT_EQ(poll(manual), WaitStatus::Done);
  EXPECT_EQ(poll(manual), WaitStatus::Done);
  waits.resetEvent(manual);
  EXPECT_EQ(poll(manual), WaitStatus::TimedOut);
}

TEST_F(Waits, ForAllTakeEverythingOrNothing) {
  const std::array handles = {waits.createEvent(vm::EventReset::Manual, false), waits.createSemaphore(1, 1)};
  const vm::WaitOptions all = {.deadline = vm::deadlineAfter(1), .forAll = true};
  EXPECT_EQ(waits.wait(thread, handles, all).status, WaitStatus::TimedOut);
  int32_t previous = 0;
  EXPECT_EQ(waits.releaseSemaphore(handles[1], 1, previous), WaitStatus::TooManyPosts);
  EXPECT_EQ(waits.wait(thread, handles).index, 1U);
  EXPECT_EQ(waits.wait(thread, std::array{handles[0], handles[0]}, all).status, WaitStatus::DuplicateHandle);
}

TEST_F(Waits, RefuseAClosedHandleOrOneOfTheWrongKind) {
  const WaitHandle mutex = waits.createMutex(nullptr);
  EXPECT_EQ(waits.setEvent(mutex), WaitStatus::InvalidHandle);
  EXPECT_EQ(waits.releaseMutex(thread, mutex), WaitStatus::NotOwner);
  EXPECT_EQ(waits.close(mutex), WaitStatus::Done);
  EXPECT_EQ(poll(mutex), WaitStatus::InvalidHandle);
}

TEST_F(Waits, AMutexIsAbandonedByTheTimeJoinReturns) {
  const WaitHandle mutex = waits.createMutex(nullptr);
  vm::Thread& owner = vm::Thread::create(runtime);
  const vm::Root managed(thread, vm::allocateObject(thread, thread.types().coreType("System.Threading", "Thread")));
  owner.bindManagedObject(managed);
  owner.start(thread, managed, 0, [&](vm::Thread& self) { waits.wait(self, {&mutex, 1}); });
  ASSERT_EQ(waits.join(thread, owner), WaitStatus::Done);
  EXPECT_EQ(poll(mutex), WaitStatus::Abandoned);
  EXPECT_EQ(poll(mutex), WaitStatus::Done);
}

TEST_F(Waits, LoseNoSignalBetweenTwoThreads) {
  constexpr int kRounds = 2000;
  const std::array turns = {waits.createSemaphore(1, 1), waits.createSemaphore(0, 1)};
  int turnsTaken = 0;
  together(2, [&](vm::Thread& self, int index) {
    waits.wait(self, {&turns[index], 1});
    for (int round = 0; round < kRounds; ++round) {
      ASSERT_EQ(turnsTaken++ % 2, index);
      ASSERT_EQ(waits.signalAndWait(self, turns[1 - index], turns[index]).status, WaitStatus::Done);
    }
    int32_t previous = 0;
    waits.releaseSemaphore(turns[1 - index], 1, previous);
  });
  EXPECT_EQ(turnsTaken, 2 * kRounds);
}

TEST_F(Waits, AnInterruptEndsOneWait) {
  const WaitHandle event = waits.createEvent(vm::EventReset::Manual, false);
  const std::jthread interrupter([&] { thread.interrupt(); });
  EXPECT_EQ(waits.wait(thread, {&event, 1}).status, WaitStatus::Interrupted);
  EXPECT_TRUE(vm::sleepUntil(thread, vm::deadlineAfter(1)));
}

}  // namespace
}  // namespace cilbridge::corelib
