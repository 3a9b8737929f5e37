#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "runtime/vm/thread.h"

namespace cilbridge::types {
class Method;
}

namespace cilbridge::jit {

// Works on methods in order, on a background thread that starts with the first one and ends with the runtime.
class BackgroundQueue {
 public:
  using Work = std::function<void(vm::Thread&, types::Method&)>;

  explicit BackgroundQueue(Work work) : work_(std::move(work)) {}

  void add(vm::Thread& caller, types::Method& method);

 private:
  [[noreturn]] void serve(vm::Thread& thread);
  types::Method* takeNext();

  Work work_;
  std::mutex mutex_;
  std::deque<types::Method*> waiting_;
  vm::Thread* worker_ = nullptr;
  bool isStarted_ = false;
};

}  // namespace cilbridge::jit
