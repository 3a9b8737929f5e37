#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

#include "gc/heap.h"
#include "runtime/vm/thread.h"
#include "runtime/vm/wait.h"

namespace cilbridge::vm {

class Runtime;

// A stretch of allocation in which the heap's requests for a collection are turned down. Any collection ends it. Get
// it with Runtime::extension.
class NoGcRegion {
 public:
  // Both are numbered as in CoreLib.
  enum class StartResult : int32_t { Started, NotEnoughMemory, TooLarge, AlreadyStarted };
  enum class CallbackResult : int32_t { Registered, NotStarted, TooLate, AlreadyRegistered };

  // Runs once, on a thread of its own. `isReached` is false if the region ended first.
  using Callback = std::function<void(Thread&, bool isReached)>;

  explicit NoGcRegion(Runtime& runtime);

  StartResult start(Thread& thread, uint64_t bytes);
  bool end(Thread& thread);  // false if none was in progress
  CallbackResult callAfter(uint64_t bytes, Callback callback);

  [[nodiscard]] bool isInProgress() const { return isInProgress_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool hasBudget();
  void noteAllocation(Thread& thread);

 private:
  [[nodiscard]] uint64_t spentBytes() const;

  gc::Heap& heap_;
  std::atomic<bool> isInProgress_ = false;
  std::mutex mutex_;
  uint64_t allocatedAtStart_ = 0;
  uint64_t budget_ = 0;
  std::optional<uint64_t> callbackThreshold_;
  Callback callback_;
};

// Announces the full collections that the heap asks for. To give notice, the first request gets a minor collection.
class FullGcNotifications {
 public:
  enum class Event : uint8_t { Approach, Completion };
  enum class Status : int32_t { Succeeded, Failed, Canceled, TimedOut, NotApplicable };  // GCNotificationStatus

  explicit FullGcNotifications(Runtime& runtime);

  void subscribe();
  void cancel();
  Status wait(Thread& thread, Event event, Deadline deadline);

  // True if this request was the first, and is now announced.
  bool announce();
  void noteFullCollection();

 private:
  WaitSystem& waits_;
  WaitHandle approach_;
  WaitHandle completion_;
  std::atomic<bool> isSubscribed_ = false;
  std::atomic<bool> isAnnounced_ = false;
};

}  // namespace cilbridge::vm
