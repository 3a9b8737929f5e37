#pragma once

#include <functional>
#include <vector>

namespace cilbridge::vm {

class Thread;

// What the runtime's parts do when the program has ended, however it does so in good order. An extension of the
// Runtime, filled in before any code runs.
class ExitActions {
 public:
  void add(std::function<void(Thread&)> action) { actions_.push_back(std::move(action)); }

  void run(Thread& thread) const {
    for (const auto& action : actions_) action(thread);
  }

 private:
  std::vector<std::function<void(Thread&)>> actions_;
};

}  // namespace cilbridge::vm
