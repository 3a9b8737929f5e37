#include "runtime/vm/monitor.h"

#include <immintrin.h>

#include "runtime/vm/monitor_table.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::vm {
namespace {

using namespace lock_word;

// Pauses double up to this many, a few microseconds in all: about what parking and waking would cost.
constexpr int kLongestLockSpin = 64;

MonitorTable& monitorTableOf(Thread& thread) { return thread.runtime().extension<MonitorTable>(); }

bool isInflated(uint32_t word) { return (word & kInflated) != 0; }

Monitor& monitorAt(Thread& thread, uint32_t word) { return monitorTableOf(thread).at(word & ~kInflated); }

bool ownsThinLock(const Thread& thread, uint32_t word) {
  return (word & kOwnerMask) == static_cast<uint32_t>(thread.managedId());
}

// Any thread may inflate a lock, so its owner changes the word only by compare-and-swap.
Monitor& inflateLock(Thread& thread, gc::Object* object) {
  std::atomic<uint32_t>& lockWord = lockWordOf(object);
  uint32_t word = lockWord.load();
  if (isInflated(word)) return monitorAt(thread, word);

  MonitorTable& table = monitorTableOf(thread);
  const uint32_t index = table.allocate(object);
  Monitor& monitor = table.at(index);
  while (!isInflated(word)) {
    monitor.adopt(word & kOwnerMask, (word & kReentryMask) / kOneReentry);
    if (lockWord.compare_exchange_weak(word, kInflated | index)) return monitor;
  }
  table.free(index);
  return monitorAt(thread, word);
}

bool spinToEnter(Thread& thread, gc::Object* object) {
  for (int pauses = 1; pauses <= kLongestLockSpin; pauses *= 2) {
    for (int pause = 0; pause < pauses; ++pause) _mm_pause();
    if (tryEnterMonitor(thread, object)) return true;
  }
  return false;
}

MonitorResult pulseWaiters(Thread& thread, gc::Object* object, size_t count) {
  if (!ownsMonitor(thread, object)) return MonitorResult::NotOwner;
  const uint32_t word = lockWordOf(object).load();
  if (isInflated(word)) monitorAt(thread, word).pulse(count);  // nobody waits on a thin lock
  return MonitorResult::Done;
}

}  // namespace

bool tryEnterMonitor(Thread& thread, gc::Object* object) {
  const auto id = static_cast<uint32_t>(thread.managedId());
  std::atomic<uint32_t>& lockWord = lockWordOf(object);
  uint32_t word = lockWord.load();
  while (!isInflated(word)) {
    if (word != 0 && !ownsThinLock(thread, word)) return false;
    if (id > kOwnerMask || (word & kReentryMask) == kReentryMask) return inflateLock(thread, object).tryEnter(thread);
    if (lockWord.compare_exchange_weak(word, word == 0 ? id : word + kOneReentry)) return true;
  }
  return monitorAt(thread, word).tryEnter(thread);
}

MonitorResult enterMonitor(Thread& thread, gc::Object* object, Deadline deadline) {
  if (tryEnterMonitor(thread, object) || spinToEnter(thread, object)) return MonitorResult::Done;
  monitorTableOf(thread).countContention();
  const Root keptAlive(thread, object);
  return inflateLock(thread, object).enter(thread, deadline, Interruptible::Yes);
}

MonitorResult exitMonitor(Thread& thread, gc::Object* object) {
  std::atomic<uint32_t>& lockWord = lockWordOf(object);
  uint32_t word = lockWord.load();
  while (!isInflated(word)) {
    if (!ownsThinLock(thread, word)) return MonitorResult::NotOwner;
    const uint32_t next = (word & kReentryMask) != 0 ? word - kOneReentry : 0;
    if (lockWord.compare_exchange_weak(word, next)) return MonitorResult::Done;
  }
  Monitor& monitor = monitorAt(thread, word);
  if (!monitor.isOwnedBy(thread)) return MonitorResult::NotOwner;
  monitor.exit();
  return MonitorResult::Done;
}

bool ownsMonitor(Thread& thread, gc::Object* object) {
  const uint32_t word = lockWordOf(object).load();
  return isInflated(word) ? monitorAt(thread, word).isOwnedBy(thread) : ownsThinLock(thread, word);
}

MonitorResult waitOnMonitor(Thread& thread, gc::Object* object, Deadline deadline) {
  if (!ownsMonitor(thread, object)) return MonitorResult::NotOwner;
  const Root keptAlive(thread, object);
  return inflateLock(thread, object).wait(thread, deadline);
}

MonitorResult pulseMonitor(Thread& thread, gc::Object* object) { return pulseWaiters(thread, object, 1); }

MonitorResult pulseAllMonitor(Thread& thread, gc::Object* object) { return pulseWaiters(thread, object, SIZE_MAX); }

uint64_t monitorContentionCount(Runtime& runtime) { return runtime.extension<MonitorTable>().contentions(); }

}  // namespace cilbridge::vm
