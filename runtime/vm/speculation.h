#pragma once

// Work that the program has not asked for yet, such as an attempt to inline, must not bind an assembly in a way that
// the program can see.

#include "metadata/error.h"

namespace cilbridge::vm {

class Thread;

// Not a std::exception, so that nothing on the way takes it for a lasting failure and remembers that.
struct BindingPutOff {};

class SpeculationScope {
 public:
  explicit SpeculationScope(Thread& thread);
  ~SpeculationScope();
  SpeculationScope(const SpeculationScope&) = delete;
  SpeculationScope& operator=(const SpeculationScope&) = delete;

  static bool isOpen(Thread& thread);

 private:
  Thread& thread_;
};

// Returns work(), or throws Error if that needs a bind that could be observed.
template <class Work>
decltype(auto) speculate(Thread& thread, const Work& work) {
  try {
    const SpeculationScope scope(thread);
    return work();
  } catch (const BindingPutOff&) {
    throw Error(ErrorKind::FileLoad, "An assembly is needed that the program has not asked for yet.");
  }
}

}  // namespace cilbridge::vm
