#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "interop/ffi/call_plan.h"
#include "runtime/vm/mapping.h"

namespace cilbridge::ffi {

// A call from native code, as registers and stack carry it. thunk_entry.S knows this layout.
struct CallbackFrame {
  std::array<uint64_t, kIntegerRegisterCount + kSseRegisterCount> registers;
  const std::byte* stackArguments;
  std::array<uint64_t, 4> results;  // rax, rdx, xmm0, xmm1

  // Indices in those two arrays, for one eightbyte of a value.
  static size_t registerOf(const types::NativeArgument& argument, size_t eightbyte);
  static size_t resultOf(const types::Classification& result, size_t eightbyte);
};

// What tells a thunk from the others of its Callback. It reads as null once the thunk is retired.
using ThunkDatum = std::atomic<void*>;

struct ThunkPage;

// What any number of thunks run.
class Callback {
 public:
  explicit Callback(const types::NativeCallLayout& layout)
      : plan_(layout), result_(layout.result), returnsInMemory_(layout.returnsInMemory) {}
  virtual ~Callback() = default;

  virtual void run(const ThunkDatum& datum, CallbackFrame& frame) = 0;  // on any thread

 private:
  friend class ThunkPool;

  CallPlan plan_;
  types::Classification result_;
  bool returnsInMemory_;
  std::byte* nextThunk_ = nullptr;  // in its newest page; null if that is full
};

// Function pointers for callbacks. An address is handed out once and stays callable for as long as the pool lives, yet
// a retired thunk takes almost no memory: all pages of thunks show the same code, each page belongs to one Callback,
// and the page of data behind it goes back to the system. Only calls of the thunks are thread-safe.
class ThunkPool {
 public:
  // A page's first calls are decoded by a libffi closure; the rest take the direct entry.
  static constexpr uint32_t kCallsThroughLibffi = 16;

  ThunkPool();
  ThunkPool(const ThunkPool&) = delete;
  ThunkPool& operator=(const ThunkPool&) = delete;
  ~ThunkPool();

  const void* make(const std::shared_ptr<Callback>& callback, void* datum);
  [[nodiscard]] void* datumOf(const void* function) const;  // null unless it is a thunk that is not retired
  void retire(const void* thunk);

 private:
  std::byte* addPage();
  [[nodiscard]] std::byte* chunkOf(const void* address) const;
  static void enterThroughLibffi(ffi_cif* interface, void* result, void** arguments, void* closure);

  int codeFile_;
  std::map<const std::byte*, vm::Mapping> chunks_;
  std::byte* newestChunk_ = nullptr;
  size_t pageCount_ = 0;
  std::vector<std::shared_ptr<Callback>> callbacks_;
};

}  // namespace cilbridge::ffi
