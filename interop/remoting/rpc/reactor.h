#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "interop/remoting/rpc/worker_pool.h"

namespace cilbridge::rpc {

// The threads behind any number of clients and servers, all of which it must outlive: one that waits for sockets and
// timers, and workers for whatever may block.
class Reactor {
 public:
  explicit Reactor(Task afterWorkerTask = {});
  ~Reactor();

  // These two run the task once, on the reactor's own thread, so it must not block. It must keep the descriptor open.
  void whenReadable(int descriptor, Task task);
  void after(std::chrono::milliseconds delay, Task task);

  WorkerPool& workers() { return workers_; }

 private:
  struct Loop;

  WorkerPool workers_;
  std::unique_ptr<Loop> loop_;
};

// Catches SIGTERM and SIGINT for as long as it lives.
class TerminationSignals {
 public:
  TerminationSignals();
  ~TerminationSignals();

  void wait();  // returns at once if one has come already

 private:
  struct Set;

  std::unique_ptr<Set> set_;
};

}  // namespace cilbridge::rpc
