#include "runtime/vm/guests.h"

#include <pthread.h>

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <vector>

namespace cilbridge::vm {

struct Guests::Door {
  void seeOff(Thread& thread) {
    const std::shared_lock lock(mutex);
    if (isOpen) departure(thread);
    latest_ = {};
  }

  Departure departure;
  std::shared_mutex mutex;
  std::atomic<bool> isOpen = true;
};

struct Guests::Visit {
  std::shared_ptr<Door> door;
  Thread* thread;
};

// One native thread's. A key, unlike a thread_local, also serves a thread that attaches from another key's destructor.
class Guests::Visits : public std::vector<Visit> {
 public:
  static Visits& ofCallingThread() {
    static const pthread_key_t key = makeKey();
    if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, new Visits);
    return *static_cast<Visits*>(pthread_getspecific(key));
  }

 private:
  static pthread_key_t makeKey() {
    pthread_key_t key{};
    const int error = pthread_key_create(&key, endAll);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot make a thread-local key");
    return key;
  }

  static void endAll(void* value) {
    const std::unique_ptr<Visits> visits(static_cast<Visits*>(value));
    for (const Visit& visit : *visits) visit.door->seeOff(*visit.thread);
  }
};

Guests::Guests(Departure departure) : door_(std::make_shared<Door>()) { door_->departure = std::move(departure); }

void Guests::add(Thread& thread) {
  Visits& visits = Visits::ofCallingThread();
  std::erase_if(visits, [](const Visit& visit) { return !visit.door->isOpen; });
  visits.push_back({door_, &thread});
  noteVisit(thread);
}

void Guests::dismiss(Thread& thread) {
  std::erase_if(Visits::ofCallingThread(),
                [&](const Visit& visit) { return visit.door == door_ && visit.thread == &thread; });
  door_->seeOff(thread);
}

void Guests::close() {
  door_->isOpen = false;
  const std::unique_lock lock(door_->mutex);
}

}  // namespace cilbridge::vm
