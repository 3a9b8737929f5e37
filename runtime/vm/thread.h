#pragma once

// A thread in managed mode may touch objects, and a collection waits for it. So it never blocks in that mode, except on
// a lock whose holders neither allocate objects, call managed code nor change mode while they hold it.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "runtime/vm/extensions.h"
#include "runtime/vm/thread_context.h"

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::types {
class TypeSystem;
}

namespace cilbridge::vm {

class Runtime;
class ScopedRoots;
struct RuntimeState;
struct ThreadState;

// Unwinds a thread when its runtime shuts down. No managed handler sees it; C++ code lets it pass.
class ShutdownRequested : public std::exception {
 public:
  const char* what() const noexcept override { return "the runtime is shutting down"; }
};

using Deadline = std::optional<std::chrono::steady_clock::time_point>;  // empty: never
Deadline deadlineAfter(int32_t milliseconds);                           // negative: never

enum class ParkResult : uint8_t { Unparked, TimedOut, Interrupted };
enum class Interruptible : bool { No, Yes };
enum class ThreadStatus : uint8_t { Unstarted, Running, Ended };

// One native thread's state in one runtime. The runtime owns it: it lasts while the thread runs, and while a managed
// Thread object points to it.
class Thread {
 public:
  using Callback = std::function<void(Thread&)>;

  // Of the runtime that this native thread entered last; null outside any.
  static Thread* current() { return current_; }

  // An unstarted foreground thread with a managed id.
  static Thread& create(Runtime& runtime);
  // Runs `body` in managed mode on a new native thread. `managed` is null, or the object given to bindManagedObject.
  // A stack size of 0 is the default. Throws std::bad_alloc if the system refuses a thread.
  void start(Thread& starter, gc::Object* managed, size_t stackSize, Callback body);
  // Ends the calling native thread's attachment now, not at its exit. It must be outside every RuntimeScope.
  static void detachCurrent(Runtime& runtime);

  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

  Runtime& runtime() const { return runtime_; }
  types::TypeSystem& types() const { return types_; }
  ThreadContext& context() { return context_; }
  int32_t managedId() const { return managedId_; }  // from 1; the lowest free one is reused
  uint64_t nativeId() const;                        // the kernel's; 0 until it runs
  ThreadStatus status() const;
  bool isBackground() const;  // a thread that attached itself starts as one
  void setBackground(bool background);
  int32_t lastPInvokeError() const { return lastPInvokeError_; }
  void setLastPInvokeError(int32_t error) { lastPInvokeError_ = error; }
  const std::byte* stackLimit() const;  // the lowest address
  const std::byte* stackBase() const;
  uint64_t allocatedBytes();

  // The System.Threading.Thread of the calling thread, made on demand.
  gc::Object* managedObject();
  // Sets the object's _DONT_USE_InternalThread (to this), _managedThreadId and _priority. _isDead is set at the end.
  void bindManagedObject(gc::Object* managed);
  // For that object's finalizer. Destroys this Thread unless it is running.
  void releaseManagedObject();

  // The callback runs on the ending thread, in managed mode, when its status is already Ended. Any thread may add one;
  // false if it is too late.
  bool addExitCallback(Callback callback);

  // Blocks the calling thread, in native mode, until it has a permit, which it takes. A permit may be left over from an
  // earlier wait, so callers loop on their own condition. Interrupted consumes the interrupt. Throws ShutdownRequested.
  ParkResult park(Deadline deadline = {}, Interruptible interruptible = Interruptible::Yes);
  void unpark();     // from any thread, in any mode
  void interrupt();  // likewise; it stays pending until taken
  bool takeInterrupt();
  bool isParked() const;

  // This thread's one T, made on first use as T().
  template <class T>
  T& extension() {
    return extensions_.get<T>();
  }

  // A safepoint, for C++ that runs long in managed mode.
  void poll() {
    if (context_.pollRequested.load(std::memory_order_relaxed) != 0) answerPoll();
  }

  // Prefer the scopes below. Both keep errno.
  bool isInManagedMode() const { return context_.mode.load(std::memory_order_relaxed) == ThreadMode::Managed; }
  void enterNativeMode() { context_.mode.store(ThreadMode::Native, std::memory_order_release); }
  void enterManagedMode() {
    context_.mode.store(ThreadMode::Managed, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // the collector supplies the processor's half of the fence
    if (context_.pollRequested.load(std::memory_order_acquire) != 0) waitOutCollection();
  }

  // For this folder alone.
  ThreadState& state() const { return *state_; }
  RuntimeState& shared() const { return shared_; }

 private:
  friend class RuntimeScope;
  friend class ScopedRoots;
  friend class ThreadRegistry;

  Thread(Runtime& runtime, int32_t managedId);
  void answerPoll();
  void waitOutCollection();

  // The fault handler reads it, so its first use on a thread must not allocate.
  [[gnu::tls_model("initial-exec")]] static inline thread_local Thread* current_ = nullptr;

  ThreadContext context_{};
  ScopedRoots* roots_ = nullptr;
  Runtime& runtime_;
  RuntimeState& shared_;
  types::TypeSystem& types_;
  std::unique_ptr<ThreadState> state_;
  int32_t managedId_;
  int32_t lastPInvokeError_ = 0;
  Extensions extensions_;
};

// Leaves managed mode, to block. Objects may move meanwhile: touch none, and make no Root. Scopes may nest.
class NativeScope {
 public:
  explicit NativeScope(Thread& thread) : thread_(thread), wasManaged_(thread.isInManagedMode()) {
    thread.enterNativeMode();
  }
  ~NativeScope() {
    if (wasManaged_) thread_.enterManagedMode();
  }
  NativeScope(const NativeScope&) = delete;
  NativeScope& operator=(const NativeScope&) = delete;

 private:
  Thread& thread_;
  bool wasManaged_;
};

// The inverse, for a thread that is already current.
class ManagedScope {
 public:
  explicit ManagedScope(Thread& thread) : thread_(thread), wasManaged_(thread.isInManagedMode()) {
    if (!wasManaged_) thread.enterManagedMode();
  }
  ~ManagedScope() {
    if (!wasManaged_) thread_.enterNativeMode();
  }
  ManagedScope(const ManagedScope&) = delete;
  ManagedScope& operator=(const ManagedScope&) = delete;

 private:
  Thread& thread_;
  bool wasManaged_;
};

// Enters a runtime from any native thread, in any state: makes its Thread current and puts it in managed mode. A
// foreign thread is attached the first time, and stays so until it exits. Keeps errno.
class RuntimeScope {
 public:
  explicit RuntimeScope(Runtime& runtime);
  ~RuntimeScope();
  RuntimeScope(const RuntimeScope&) = delete;
  RuntimeScope& operator=(const RuntimeScope&) = delete;

  Thread& thread() const { return thread_; }

 private:
  Thread* outer_;
  Thread& thread_;
  bool wasManaged_;
};

}  // namespace cilbridge::vm
