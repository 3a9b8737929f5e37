#pragma once

#include <functional>
#include <vector>

#include "runtime/vm/compiled_method.h"

namespace cilbridge::vm {

class Thread;

// Those who hear of each piece of code before it can run, from any thread, in managed mode. An extension of the
// Runtime, filled in before any code runs.
class CodeObservers {
 public:
  using Observer = std::function<void(Thread&, const CompiledMethod&)>;

  void add(Observer observer) { observers_.push_back(std::move(observer)); }

  void announce(Thread& thread, const CompiledMethod& code) const {
    for (const Observer& observer : observers_) observer(thread, code);
  }

 private:
  std::vector<Observer> observers_;
};

}  // namespace cilbridge::vm
