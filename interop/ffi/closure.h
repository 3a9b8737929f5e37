#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "interop/ffi/call_plan.h"

namespace cilbridge::ffi {

// Gathers the arguments of a call from native code into one block, in which each argument is in one piece.
class CallbackPlan {
 public:
  explicit CallbackPlan(const types::NativeCallLayout& layout);

  [[nodiscard]] uint32_t offsetOf(size_t argument) const { return offsets_[argument]; }

 private:
  friend class ClosurePool;

  CallPlan call_;
  bool returnsInMemory_;
  std::vector<uint32_t> sources_;  // for each eightbyte of the block, its position among libffi's arguments
  std::vector<uint32_t> offsets_;
};

// What a closure runs.
class Callback {
 public:
  explicit Callback(const CallbackPlan& plan) : plan_(plan) {}
  virtual ~Callback() = default;

  // On any thread. `result` receives the value as it lies in memory.
  virtual void run(const std::byte* arguments, void* result) = 0;

  [[nodiscard]] const CallbackPlan& plan() const { return plan_; }

 private:
  const CallbackPlan& plan_;
};

// libffi closures on pages that are written at one address and run at another. An address is handed out only once, and
// stays valid as long as the pool. Thread-safe.
class ClosurePool {
 public:
  ClosurePool() = default;
  ClosurePool(const ClosurePool&) = delete;
  ClosurePool& operator=(const ClosurePool&) = delete;
  ~ClosurePool();

  // Returns the function pointer. The callback must outlive every call of it.
  const void* make(Callback& callback);

 private:
  struct Chunk {
    ffi_closure* writable;
    ffi_closure* executable;
  };

  static Chunk mapChunk();
  static void dispatch(ffi_cif* interface, void* result, void** arguments, void* callback);

  std::mutex mutex_;
  std::vector<Chunk> chunks_;
  size_t unused_ = 0;  // closures left in the last chunk
};

}  // namespace cilbridge::ffi
