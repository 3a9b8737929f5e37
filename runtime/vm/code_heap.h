#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>

#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/free_ranges.h"
#include "runtime/vm/mapping.h"

namespace cilbridge::vm {

// A runtime's entry stubs and machine code: one memory file, mapped once to write and once to execute. The look-ups
// take no lock, and are safe in a signal handler.
class CodeHeap {
 public:
  static constexpr size_t kSize = size_t{1} << 30;
  static constexpr size_t kStubAreaSize = size_t{64} << 20;
  static constexpr size_t kGranule = 32;

  // A stub that has not been redirected jumps to `firstCallTarget` with its Method in r11.
  explicit CodeHeap(const void* firstCallTarget);

  CodeSpace allocate(size_t size);             // throws std::bad_alloc when full
  void free(std::span<const std::byte> code);  // as it was allocated; no thread may run or look up any of it
  void publish(const CompiledMethod& code);
  const CompiledMethod* find(const void* pc) const {
    const size_t offset = offsetOf(pc);
    return offset < kSize ? ownerOf(offset).load(std::memory_order_acquire) : nullptr;
  }
  bool contains(const void* pc) const { return offsetOf(pc) < kSize; }
  const std::byte* start() const { return executable_.data(); }

  const std::byte* makeEntry(types::Method& method);
  void freeEntry(const std::byte* entry);
  static const std::byte* unboxingEntry(const std::byte* entry);
  void redirect(const std::byte* entry, const void* code);
  static bool isRedirected(const std::byte* entry);
  types::Method* methodOfEntry(const void* address) const;

 private:
  size_t claim(FreeRanges& ranges, size_t size);
  size_t offsetOf(const void* address) const { return uintptr_t(address) - uintptr_t(executable_.data()); }
  std::atomic<const CompiledMethod*>& ownerOf(size_t offset) const {
    return owners_.as<std::atomic<const CompiledMethod*>>()[offset / kGranule];
  }

  Mapping writable_;
  Mapping executable_;
  Mapping owners_;                                 // one for each granule
  std::mutex mutex_;                               // for the free ranges
  FreeRanges freeStubs_{kGranule, kStubAreaSize};  // after the jump that they all share
  FreeRanges freeCode_{kStubAreaSize, kSize};
  std::atomic<size_t> stubsEnd_ = 0;  // none has been made past it
};

}  // namespace cilbridge::vm
