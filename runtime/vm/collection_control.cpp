#include "runtime/vm/collection_control.h"

#include <utility>

#include "runtime/vm/collection.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::vm {
namespace {

// The heap counts the unused end of each thread's buffer as allocated.
constexpr uint64_t kBufferAllowance = uint64_t{256} * 1024;

void runRegionCallback(Thread& caller, NoGcRegion::Callback callback, bool isReached) {
  if (!callback) return;
  Thread& thread = Thread::create(caller.runtime());
  thread.setBackground(true);
  thread.start(caller, nullptr, 0,
               [callback = std::move(callback), isReached](Thread& started) { callback(started, isReached); });
}

}  // namespace

NoGcRegion::NoGcRegion(Runtime& runtime) : heap_(runtime.heap()) {}

NoGcRegion::StartResult NoGcRegion::start(Thread& thread, uint64_t bytes) {
  if (isInProgress()) return StartResult::AlreadyStarted;
  const auto hasRoom = [&] {
    // Blocks may be left half full, and the collection that follows needs room to copy.
    const gc::Statistics statistics = heap_.statistics();
    return statistics.liveBytes + 2 * bytes <= statistics.limitBytes;
  };
  if (bytes > heap_.statistics().limitBytes) return StartResult::TooLarge;
  collect(thread, gc::CollectionKind::Minor);
  if (!hasRoom()) collect(thread, gc::CollectionKind::Exhaustive);
  if (!hasRoom()) return StartResult::NotEnoughMemory;

  const std::lock_guard lock(mutex_);
  if (isInProgress_.exchange(true)) return StartResult::AlreadyStarted;
  allocatedAtStart_ = heap_.statistics().allocatedBytes;
  budget_ = bytes;
  callbackThreshold_.reset();
  return StartResult::Started;
}

bool NoGcRegion::end(Thread& thread) {
  std::unique_lock lock(mutex_);
  const bool wasInProgress = isInProgress_.exchange(false);
  Callback unreached = std::exchange(callback_, nullptr);
  lock.unlock();
  runRegionCallback(thread, std::move(unreached), false);
  return wasInProgress;
}

NoGcRegion::CallbackResult NoGcRegion::callAfter(uint64_t bytes, Callback callback) {
  const std::lock_guard lock(mutex_);
  if (!isInProgress()) return CallbackResult::NotStarted;
  if (callbackThreshold_) return CallbackResult::AlreadyRegistered;
  if (bytes > budget_ || bytes + kBufferAllowance < spentBytes()) return CallbackResult::TooLate;
  callbackThreshold_ = bytes;
  callback_ = std::move(callback);
  return CallbackResult::Registered;
}

bool NoGcRegion::hasBudget() {
  if (!isInProgress()) return false;
  const std::lock_guard lock(mutex_);
  return spentBytes() <= budget_ + kBufferAllowance;
}

void NoGcRegion::noteAllocation(Thread& thread) {
  if (!isInProgress()) return;
  std::unique_lock lock(mutex_);
  if (!callback_ || spentBytes() < callbackThreshold_) return;
  Callback reached = std::exchange(callback_, nullptr);
  lock.unlock();
  runRegionCallback(thread, std::move(reached), true);
}

uint64_t NoGcRegion::spentBytes() const { return heap_.statistics().allocatedBytes - allocatedAtStart_; }

FullGcNotifications::FullGcNotifications(Runtime& runtime)
    : waits_(runtime.extension<WaitSystem>()),
      approach_(waits_.createEvent(EventReset::Manual, false)),
      completion_(waits_.createEvent(EventReset::Manual, false)) {}

void FullGcNotifications::subscribe() {
  waits_.resetEvent(approach_);
  waits_.resetEvent(completion_);
  isAnnounced_ = false;
  isSubscribed_ = true;
}

void FullGcNotifications::cancel() {
  isSubscribed_ = false;
  waits_.setEvent(approach_);
  waits_.setEvent(completion_);
}

FullGcNotifications::Status FullGcNotifications::wait(Thread& thread, Event event, Deadline deadline) {
  if (!isSubscribed_) return Status::NotApplicable;
  const WaitHandle handle = event == Event::Approach ? approach_ : completion_;
  const WaitResult result =
      waits_.wait(thread, {&handle, 1}, {.deadline = deadline, .interruptible = Interruptible::No});
  if (!isSubscribed_) return Status::Canceled;
  return result.status == WaitStatus::Done ? Status::Succeeded : Status::TimedOut;
}

bool FullGcNotifications::announce() {
  if (!isSubscribed_ || isAnnounced_.exchange(true)) return false;
  waits_.resetEvent(completion_);
  waits_.setEvent(approach_);
  return true;
}

void FullGcNotifications::noteFullCollection() {
  if (!isSubscribed_ || !isAnnounced_.exchange(false)) return;
  waits_.resetEvent(approach_);
  waits_.setEvent(completion_);
}

}  // namespace cilbridge::vm
