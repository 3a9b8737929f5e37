#include "jit/background_queue.h"

#include <utility>

namespace cilbridge::jit {

void BackgroundQueue::add(vm::Thread& caller, types::Method& method) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(&method);
    if (worker_ != nullptr) worker_->unpark();
    if (std::exchange(isStarted_, true)) return;
  }
  vm::Thread& thread = vm::Thread::create(caller.runtime());
  thread.setBackground(true);
  thread.start(caller, nullptr, 0, [this](vm::Thread& self) { serve(self); });
}

types::Method* BackgroundQueue::takeNext() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) return nullptr;
  types::Method* next = waiting_.front();
  waiting_.pop_front();
  return next;
}

void BackgroundQueue::serve(vm::Thread& thread) {
  const auto setWorker = [this](vm::Thread* worker) {
    const std::scoped_lock lock(mutex_);
    worker_ = worker;
  };
  setWorker(&thread);
  try {
    while (true) {
      while (types::Method* method = takeNext()) work_(thread, *method);
      thread.park({}, vm::Interruptible::No);
    }
  } catch (const vm::ShutdownRequested&) {
    setWorker(nullptr);
    throw;
  }
}

}  // namespace cilbridge::jit
