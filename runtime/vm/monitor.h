#pragma once

// The lock that every object has. It starts as a thin lock in the object's header, and inflates for good when a thread
// has to block on it. The thread is in managed mode and the object is not null. Whatever may block may also collect.

#include <cstdint>

#include "runtime/vm/objects.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

enum class MonitorResult : uint8_t { Done, TimedOut, Interrupted, NotOwner };

// A lock word is zero; or the owner's managed id and how often it has entered again; or the index of a Monitor.
namespace lock_word {
constexpr uint32_t kOwnerMask = 0x00FFFFFF;
constexpr uint32_t kOneReentry = 0x01000000;
constexpr uint32_t kReentryMask = 0x7F000000;
constexpr uint32_t kInflated = 0x80000000;
}  // namespace lock_word

// The common case alone: a thin lock, entered once. False leaves the job to the general functions.
inline bool enterUncontended(Thread& thread, gc::Object* object) {
  const auto id = static_cast<uint32_t>(thread.managedId());
  uint32_t expected = 0;
  return id <= lock_word::kOwnerMask &&
         lockWordOf(object).compare_exchange_strong(expected, id, std::memory_order_acquire);
}

inline bool exitUncontended(Thread& thread, gc::Object* object) {
  auto expected = static_cast<uint32_t>(thread.managedId());
  return expected <= lock_word::kOwnerMask &&
         lockWordOf(object).compare_exchange_strong(expected, 0, std::memory_order_release);
}

bool tryEnterMonitor(Thread& thread, gc::Object* object);  // never blocks
MonitorResult enterMonitor(Thread& thread, gc::Object* object, Deadline deadline = {});
MonitorResult exitMonitor(Thread& thread, gc::Object* object);
bool ownsMonitor(Thread& thread, gc::Object* object);

// However the wait ends, the thread owns the lock again, as many times as it did before.
MonitorResult waitOnMonitor(Thread& thread, gc::Object* object, Deadline deadline = {});
MonitorResult pulseMonitor(Thread& thread, gc::Object* object);
MonitorResult pulseAllMonitor(Thread& thread, gc::Object* object);

uint64_t monitorContentionCount(Runtime& runtime);

}  // namespace cilbridge::vm
