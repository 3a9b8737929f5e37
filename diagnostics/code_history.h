#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "diagnostics/code_description.h"

namespace cilbridge::diagnostics {

// What code lay at an address at a given time. Unloading frees code, and other code then takes its place.
class CodeHistory {
 public:
  void add(vm::Thread& thread, const vm::CompiledMethod& code, size_t time);  // from any thread

  // For one thread, with times that ascend. Null if there was no code.
  const CodeDescription* find(vm::Thread& thread, uintptr_t address, size_t time);

 private:
  struct Entry {
    size_t time;
    uintptr_t start;
    uintptr_t end;
    const vm::CompiledMethod* code;  // used only while there is no description
    std::optional<CodeDescription> description;
  };

  void advanceTo(size_t time);

  std::mutex mutex_;
  std::deque<Entry> future_;
  std::map<uintptr_t, Entry> present_;  // by end
};

}  // namespace cilbridge::diagnostics
