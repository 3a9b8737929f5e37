#pragma once

#include <atomic>
#include <string_view>
#include <unordered_map>

#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::embedding {

// Functions of ours that the framework's imports are bound to instead, by entry point. They run in native mode.
class Interposers {
 public:
  struct Entry {
    const void* replacement;
    std::atomic<const void*>& (*originalIn)(vm::Runtime&);
  };

  template <auto replacement>
  void add(std::string_view entryPoint) {
    entries_.emplace(entryPoint, Entry{reinterpret_cast<const void*>(replacement), originalCell<replacement>});
  }
  const Entry* find(std::string_view entryPoint) const;

  template <auto replacement>
  static std::atomic<const void*>& originalCell(vm::Runtime& runtime) {
    struct Cell {
      std::atomic<const void*> function;
    };
    return runtime.extension<Cell>().function;
  }

 private:
  std::unordered_map<std::string_view, Entry> entries_;
};

void interpose(vm::Runtime& runtime, Interposers interposers);

void* libraryOf(const void* function);  // for dlsym

// For a replacement: the state of the runtime that called it, and the function that it stands in for.
template <class T>
T& ofCallingRuntime() {
  return vm::Thread::current()->runtime().extension<T>();
}

template <auto replacement>
decltype(replacement) original() {
  const void* function = Interposers::originalCell<replacement>(vm::Thread::current()->runtime());
  return reinterpret_cast<decltype(replacement)>(const_cast<void*>(function));
}

}  // namespace cilbridge::embedding
