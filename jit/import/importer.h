#pragma once

#include <memory>
#include <optional>

#include "jit/import/counting.h"

namespace cilbridge::jit {

struct ImportRequest {
  types::Method& method;
  bool optimizes = false;
  Counters* counters = nullptr;        // makes the code count its calls and iterations
  std::optional<uint32_t> loopOffset;  // makes it the continuation of a loop that quick code is running
  Profile* recording = nullptr;        // makes the code fill this in
  FindProfile findProfile = nullptr;   // for the method, and for those inlined into it
};

// IL to IR. Throws Error if the IL is invalid, or names something that does not load.
std::unique_ptr<Graph> importMethod(vm::Thread& thread, const ImportRequest& request);

}  // namespace cilbridge::jit
