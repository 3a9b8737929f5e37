#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runtime/vm/roots.h"

namespace cilbridge::vm {

// Adds return addresses to an exception's _stackTrace, in batches: the first pass usually allocates once.
class TraceRecorder {
 public:
  TraceRecorder(Thread& thread, const Root& exception) : thread_(thread), exception_(exception) {}

  // These may collect. Frames that there is no memory for are dropped.
  void add(const void* returnAddress);
  void addForeignBoundary();
  void flush();

 private:
  static constexpr size_t kBatchSize = 64;

  Thread& thread_;
  const Root& exception_;
  std::array<uintptr_t, kBatchSize> batch_;
  size_t batched_ = 0;
};

std::span<const uintptr_t> returnAddressesIn(gc::Object* trace);  // a zero marks a boundary
void clearTrace(Thread& thread, gc::Object* exception);

}  // namespace cilbridge::vm
