#pragma once

#include <functional>
#include <memory>

namespace cilbridge::vm {

class Thread;

// Sees off the foreign threads that have attached themselves to a runtime. Such a thread may exit at any time, also
// while the runtime is being destroyed, so what it needs to find that out is shared with it.
class Guests {
 public:
  using Departure = std::function<void(Thread&)>;  // runs on the exiting thread

  explicit Guests(Departure departure);
  ~Guests() { close(); }
  Guests(const Guests&) = delete;
  Guests& operator=(const Guests&) = delete;

  // Both are for the calling native thread. The second runs its departure now.
  void add(Thread& thread);
  void dismiss(Thread& thread);

  // The calling native thread remembers the runtime that it entered last, so that entering it again needs no look-up.
  const void* key() const { return door_.get(); }  // no other runtime has it while a thread remembers this one
  void noteVisit(Thread& thread) const { latest_ = {key(), &thread}; }
  static Thread* latestVisitTo(const void* key) { return latest_.key == key ? latest_.thread : nullptr; }

  // Waits for the departures that are under way. There are no more after it. The caller is not in managed mode.
  void close();

 private:
  struct Door;
  struct Visit;
  class Visits;

  struct Latest {
    const void* key;
    Thread* thread;
  };
  [[gnu::tls_model("initial-exec")]] static inline thread_local Latest latest_{};

  std::shared_ptr<Door> door_;
};

}  // namespace cilbridge::vm
