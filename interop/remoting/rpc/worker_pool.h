#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace cilbridge::rpc {

using Task = std::function<void()>;

// Threads for tasks that may block for long: it adds one whenever all are busy. Past its cap, tasks queue. A thread
// that has been idle for a while ends, unless it is the last.
class WorkerPool {
 public:
  static constexpr size_t kMaxThreads = 4096;
  static constexpr std::chrono::seconds kIdleLife{10};

  // A worker runs `afterTask`, if there is one, to give up what a task has attached to its thread.
  explicit WorkerPool(Task afterTask, size_t maxThreads = kMaxThreads, std::chrono::milliseconds idleLife = kIdleLife)
      : afterTask_(std::move(afterTask)), maxThreads_(maxThreads), idleLife_(idleLife) {}
  ~WorkerPool() { join(); }

  void post(Task task);
  // Waits for the running tasks. No others start after it.
  void join();

 private:
  struct Worker {
    std::thread thread;
    std::condition_variable wake;
  };
  using Lock = std::unique_lock<std::mutex>;

  void addWorker();
  void work(std::list<Worker>::iterator self);
  bool awaitTask(Lock& lock, Worker& self);

  const Task afterTask_;
  const size_t maxThreads_;
  const std::chrono::milliseconds idleLife_;
  std::mutex mutex_;
  std::deque<Task> tasks_;
  std::list<Worker> workers_;
  std::vector<Worker*> idle_;  // the latest is woken first, so that a trickle of tasks lets the others end
  std::thread retired_;        // the last to end, which the next one joins
  bool isStopping_ = false;
};

}  // namespace cilbridge::rpc
