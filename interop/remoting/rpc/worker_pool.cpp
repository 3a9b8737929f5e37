#include "interop/remoting/rpc/worker_pool.h"

#include <system_error>
#include <utility>

namespace cilbridge::rpc {

void WorkerPool::post(Task task) {
  const Lock lock(mutex_);
  if (isStopping_) return;
  tasks_.push_back(std::move(task));
  if (!idle_.empty()) {
    idle_.back()->wake.notify_one();
    idle_.pop_back();
  } else if (workers_.size() < maxThreads_) {
    addWorker();
  }
}

void WorkerPool::addWorker() {
  const auto worker = workers_.emplace(workers_.end());
  try {
    worker->thread = std::thread([this, worker] { work(worker); });
  } catch (const std::system_error&) {
    // The system's cap is lower than ours: the task queues for a thread that exists.
    workers_.erase(worker);
    if (workers_.empty()) throw;
  }
}

void WorkerPool::join() {
  Lock lock(mutex_);
  isStopping_ = true;  // from now on no worker joins the list or leaves it
  for (Worker* worker : idle_) worker->wake.notify_one();
  lock.unlock();
  for (Worker& worker : workers_) {
    if (worker.thread.joinable()) worker.thread.join();
  }
  if (retired_.joinable()) retired_.join();
}

void WorkerPool::work(std::list<Worker>::iterator self) {
  Lock lock(mutex_);
  while (awaitTask(lock, *self)) {
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    if (afterTask_) afterTask_();
    lock.lock();
  }
  if (isStopping_) return;
  std::thread earlier = std::exchange(retired_, std::move(self->thread));
  workers_.erase(self);
  lock.unlock();
  if (earlier.joinable()) earlier.join();
}

// False if the worker is to end.
bool WorkerPool::awaitTask(Lock& lock, Worker& self) {
  while (tasks_.empty() && !isStopping_) {
    idle_.push_back(&self);
    const bool isLate = self.wake.wait_for(lock, idleLife_) == std::cv_status::timeout;
    std::erase(idle_, &self);
    if (isLate && tasks_.empty() && workers_.size() > 1) return false;
  }
  return !isStopping_;
}

}  // namespace cilbridge::rpc
