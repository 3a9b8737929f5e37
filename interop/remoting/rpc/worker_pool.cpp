#include "interop/remoting/rpc/worker_pool.h"

#include <system_error>

namespace cilbridge::rpc {

void WorkerPool::post(Task task) {
  const std::lock_guard lock(mutex_);
  if (isStopping_) return;
  tasks_.push_back(std::move(task));
  if (tasks_.size() > idle_ && threads_.size() < maxThreads_) addThread();
  wake_.notify_one();
}

void WorkerPool::addThread() {
  try {
    threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    // The system's cap is lower than ours: the task queues for a thread that exists.
    if (threads_.empty()) throw;
  }
}

void WorkerPool::join() {
  std::vector<std::thread> threads;
  {
    const std::lock_guard lock(mutex_);
    isStopping_ = true;
    threads.swap(threads_);
  }
  wake_.notify_all();
  for (std::thread& thread : threads) thread.join();
}

void WorkerPool::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    wake_.wait(lock, [this] { return isStopping_ || !tasks_.empty(); });
    --idle_;
    if (isStopping_) return;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    if (afterTask_) afterTask_();
    lock.lock();
  }
}

}  // namespace cilbridge::rpc
