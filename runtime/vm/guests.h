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

  // Waits for the departures that are under way. There are no more after it. The caller is not in managed mode.
  void close();

 private:
  struct Door;
  struct Visit;
  class Visits;

  std::shared_ptr<Door> door_;
};

}  // namespace cilbridge::vm
