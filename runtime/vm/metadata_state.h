#pragma once

// What the VM hangs from the type system's objects. All of it belongs to their load context.

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "gc/handles.h"
#include "metadata/arena.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/extensions.h"
#include "runtime/vm/il_source.h"

namespace cilbridge::vm {

// Sets a slot that starts as null, unless another thread has. Returns the value that won.
template <class T>
T* publishOnce(std::atomic<T*>& slot, T* value) {
  T* first = nullptr;
  return slot.compare_exchange_strong(first, value, std::memory_order_acq_rel) ? value : first;
}

// The same for a slot that owns its value.
template <class T>
class OwnedOnce {
 public:
  OwnedOnce() = default;
  OwnedOnce(const OwnedOnce&) = delete;
  OwnedOnce& operator=(const OwnedOnce&) = delete;
  ~OwnedOnce() { delete get(); }

  T* get() const { return value_.load(std::memory_order_acquire); }
  T& publish(std::unique_ptr<T> value) {
    T* winner = publishOnce(value_, value.get());
    return winner == value.get() ? *value.release() : *winner;
  }

 private:
  std::atomic<T*> value_ = nullptr;
};

// What a collectible context has taken from its runtime, and gives back when it is unloaded.
struct Holdings {
  std::vector<gc::Handle> handles;
  std::vector<const std::byte*> entries;
  std::vector<std::span<const std::byte>> code;
  std::vector<uint32_t> threadStaticIndices;
  std::unordered_set<gc::Object*> literals;
  size_t memoryPressure = 0;
};

struct ContextState {
  gc::Object* anchor = nullptr;  // see lifetimes.h; set before the context is used

  std::mutex mutex;  // guards the next four
  Arena arena;
  std::vector<std::unique_ptr<CompiledMethod>> code;
  std::vector<std::pair<gc::Object*, types::Field*>> staticHolders;  // to name them in diagnostics
  Holdings holdings;
  Extensions extensions;
};

struct AssemblyState {
  enum class Wrapping : uint8_t { Unknown, Wraps, Unwraps };

  std::atomic<gc::Object*> mirror = nullptr;
  std::atomic<Wrapping> nonExceptionThrows = Wrapping::Unknown;
  Extensions extensions;
};

struct ModuleState {
  std::atomic<gc::Object*> mirror = nullptr;
  std::atomic<bool> isInitialized = false;
  Extensions extensions;
};

struct TypeState {
  std::atomic<uintptr_t> isInitialized = 0;
  Thread* initializer = nullptr;  // under RuntimeState::initializationMutex
  std::atomic<gc::Handle> initializationFailure = nullptr;
  std::atomic<types::Method*> openThunk = nullptr;
  std::atomic<types::Method*> multicastStub = nullptr;
  Extensions extensions;
};

struct MethodState {
  std::atomic<const std::byte*> entry = nullptr;
  OwnedOnce<IlSource> source;
  OwnedOnce<CompilerNotes> notes;
  std::atomic<gc::Object*> handleObject = nullptr;
  std::atomic<types::Method*> invokeStub = nullptr;
  std::atomic<types::Method*> virtualCallStub = nullptr;
  types::Method* virtualCallee = nullptr;  // of such a stub
  types::Method* shownAs = nullptr;        // of a synthetic method
  std::atomic<bool> isWrapper = false;     // a synthetic callee stands for it in traces
  Extensions extensions;
};

struct FieldState {
  std::atomic<void*> address = nullptr;
  std::atomic<uint32_t> threadStaticIndex = 0;  // from 1
  std::atomic<gc::Object*> handleObject = nullptr;
};

ContextState& stateOf(Thread& thread, types::LoadContext& context);
AssemblyState& stateOf(Thread& thread, types::Assembly& assembly);
ModuleState& stateOf(Thread& thread, types::Module& module);
TypeState& stateOf(Thread& thread, types::Type& type);
MethodState& stateOf(Thread& thread, types::Method& method);
FieldState& stateOf(Thread& thread, types::Field& field);

// Lets `add` add to the context's Holdings, if it is collectible.
template <class Add>
void addHolding(Thread& thread, types::LoadContext& context, Add add) {
  if (!context.isCollectible()) return;
  ContextState& state = stateOf(thread, context);
  const std::lock_guard lock(state.mutex);
  add(state.holdings);
}

// Zeroed native memory that lives as long as the context.
void* allocateIn(Thread& thread, types::LoadContext& context, size_t size, size_t alignment);

}  // namespace cilbridge::vm
