#include "runtime/vm/wake_list.h"

#include "runtime/vm/thread.h"

namespace cilbridge::vm {

class WakeList::Membership {
 public:
  Membership(WakeList& list, Thread& thread) : list_(list), thread_(thread) {
    const std::lock_guard lock(list_.mutex_);
    list_.threads_.push_back(&thread_);
  }
  ~Membership() {
    const std::lock_guard lock(list_.mutex_);
    std::erase(list_.threads_, &thread_);
  }
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

 private:
  WakeList& list_;
  Thread& thread_;
};

void WakeList::waitUntil(Thread& thread, const std::function<bool()>& isDone) {
  const Membership membership(*this, thread);
  while (!isDone()) thread.park({}, Interruptible::No);
}

void WakeList::wakeAll() {
  const std::lock_guard lock(mutex_);
  for (Thread* thread : threads_) thread->unpark();
}

}  // namespace cilbridge::vm
