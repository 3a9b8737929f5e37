#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/types/type_system.h"

namespace cilbridge::types {

// The one recursive lock behind all that is worked out lazily. Work done under it may be abandoned at any bind and
// started again, so it must publish nothing until that thing is complete.
class LoaderLock {
 public:
  // Bounds the loader's recursion, which follows base types, fields and forwarders in untrusted metadata.
  static constexpr uint32_t kMaxNesting = 1024;

  template <class Work>
  void run(const Work& work) {
    runErased([](const void* erased) { (*static_cast<const Work*>(erased))(); }, &work);
  }

  // The value of `slot`, which `make` supplies under the lock the first time.
  template <class T, class Make>
  T& once(std::atomic<T*>& slot, const Make& make) {
    if (T* known = slot.load(std::memory_order_acquire)) return *known;
    run([&] {
      if (slot.load(std::memory_order_relaxed) != nullptr) return;
      T& made = make();
      // Making it may have come round to the same slot.
      if (slot.load(std::memory_order_relaxed) == nullptr) slot.store(&made, std::memory_order_release);
    });
    return *slot.load(std::memory_order_relaxed);
  }

  bool isHeldByThisThread() const { return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id(); }

  // Both need the lock, and take effect when the outermost holder has let go of it.
  void announceLater(Assembly& assembly) { unannounced_.push_back(&assembly); }
  [[noreturn]] static void retryAfter(std::function<void()> hooks);

 private:
  using Call = void (*)(const void* work);

  void runErased(Call call, const void* work);
  void runNested(Call call, const void* work);
  bool attempt(Call call, const void* work);

  std::mutex mutex_;
  std::atomic<std::thread::id> holder_{};
  uint32_t nesting_ = 0;
  std::vector<Assembly*> unannounced_;
};

// Marks a type as being worked on while the scope lasts, and throws TypeLoad if it already was.
class CycleGuard {
 public:
  CycleGuard(bool& isInProgress, const Type& type, std::string_view cause);
  CycleGuard(const CycleGuard&) = delete;
  CycleGuard& operator=(const CycleGuard&) = delete;
  ~CycleGuard() { isInProgress_ = false; }

 private:
  bool& isInProgress_;
};

}  // namespace cilbridge::types
