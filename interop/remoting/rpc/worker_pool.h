#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cilbridge::rpc {

using Task = std::function<void()>;

// Threads for tasks that may block for long: it adds one whenever all are busy. Past its cap, tasks queue.
class WorkerPool {
 public:
  static constexpr size_t kMaxThreads = 4096;

  // A worker runs `afterTask`, if there is one, to give up what a task has attached to its thread.
  explicit WorkerPool(Task afterTask, size_t maxThreads = kMaxThreads)
      : afterTask_(std::move(afterTask)), maxThreads_(maxThreads) {}
  ~WorkerPool() { join(); }

  void post(Task task);
  // Waits for the running tasks. No others start after it.
  void join();

 private:
  void addThread();
  void work();

  Task afterTask_;
  size_t maxThreads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Task> tasks_;
  std::vector<std::thread> threads_;
  size_t idle_ = 0;
  bool isStopping_ = false;
};

}  // namespace cilbridge::rpc
