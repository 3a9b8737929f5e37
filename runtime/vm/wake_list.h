#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace cilbridge::vm {

class Thread;

// A condition variable for the VM's own waits: it parks, so it lets collections run and shutdown cancel it.
class WakeList {
 public:
  // `isDone` runs in managed mode, at first and after each wakeAll. The wait cannot be interrupted.
  void waitUntil(Thread& thread, const std::function<bool()>& isDone);
  void wakeAll();

 private:
  class Membership;

  std::mutex mutex_;
  std::vector<Thread*> threads_;
};

}  // namespace cilbridge::vm
