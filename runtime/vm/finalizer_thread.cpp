#include "runtime/vm/finalizer_thread.h"

#include "runtime/vm/calls.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {

void FinalizerThread::requestPass(Thread& caller) {
  if (caller.shared().threads.isShuttingDown()) return;
  ++requested_;
  if (isStarted_.exchange(true)) {
    requests_.wakeAll();
    return;
  }
  try {
    Thread& thread = Thread::create(caller.runtime());
    thread.setBackground(true);
    thread.start(caller, nullptr, 0, [this](Thread& started) { run(started); });
  } catch (const std::bad_alloc&) {
    isStarted_ = false;  // the next request tries again
    throw;
  }
}

void FinalizerThread::waitForPass(Thread& caller) {
  if (&caller == thread_ || (!isStarted_ && caller.shared().heap.pendingFinalizers() == 0)) return;
  requestPass(caller);
  const uint64_t request = requested_;
  completions_.waitUntil(caller, [&] { return served_ >= request || caller.shared().threads.isShuttingDown(); });
}

void FinalizerThread::run(Thread& thread) {
  thread_ = &thread;
  types::Method& runFinalizers = methodNamed(thread.types().coreType("System", "GC"), "RunFinalizers", 0);
  for (;;) {
    requests_.waitUntil(thread, [&] { return requested_ != served_; });
    const uint64_t request = requested_;
    callTopLevel(thread, runFinalizers);
    served_ = request;
    completions_.wakeAll();
  }
}

}  // namespace cilbridge::vm
