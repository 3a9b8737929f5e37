#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

#include "runtime/types/type_system.h"
#include "runtime/vm/extensions.h"

namespace cilbridge::gc {
class Heap;
}

namespace cilbridge::vm {

class BodyProvider;
class Compiler;
class NativeCaller;
class Thread;
struct RuntimeState;

struct RuntimeOptions {
  bool gcStress = false;
  bool verifyHeap = false;    // around every collection
  size_t heapLimitBytes = 0;  // 0: the collector's default
  bool usesVectors = true;    // if the processor has them: see types::CpuFeatures
};

// One virtual machine. Several may share a process. A thread enters it with a RuntimeScope.
class Runtime {
 public:
  explicit Runtime(std::unique_ptr<resolver::Resolver> resolver, const RuntimeOptions& options = {});
  // Both shut down. Threads that remain after that still point to the runtime, so `delete` then leaves it in place. The
  // destructor cannot, and aborts: a runtime whose threads may be stuck in native code belongs on the heap.
  ~Runtime();
  static void operator delete(Runtime* runtime, std::destroying_delete_t);
  static void operator delete(void* memory) { ::operator delete(memory); }  // for a constructor that throws
  static void* operator new(size_t size) { return ::operator new(size); }
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  const RuntimeOptions& options() const;
  resolver::Resolver& resolver() const;
  types::TypeSystem& types() const;
  gc::Heap& heap() const;

  // The host wires these in before any code runs. Providers are asked in this order, and before the VM's own.
  void setCompiler(std::unique_ptr<Compiler> compiler);
  void setNativeCaller(std::unique_ptr<NativeCaller> caller);
  void addBodyProvider(std::unique_ptr<BodyProvider> provider);
  Compiler& compiler() const;
  NativeCaller& nativeCaller() const;

  // This runtime's one T, made on first use as T(runtime) or T().
  template <class T>
  T& extension() {
    if constexpr (std::is_constructible_v<T, Runtime&> && !std::is_aggregate_v<T>) {
      return extensions_.get<T>(*this);
    } else {
      return extensions_.get<T>();
    }
  }

  // Returns once every thread but the caller is a background thread or has ended.
  void waitForForegroundThreads(Thread& caller);

  // Ends the other threads at their next wait or safepoint, running no managed handler, and gives them a moment to go.
  // False if some remain, as those blocked in native code do; they never run managed code again.
  bool shutDown();
  bool isShuttingDown() const;

  RuntimeState& state() const { return *state_; }  // for this folder alone

 private:
  std::unique_ptr<RuntimeState> state_;
  Extensions& extensions_;
};

// State that lives as long as a piece of metadata does.
Extensions& extensionsOf(Thread& thread, types::Type& type);
Extensions& extensionsOf(Thread& thread, types::Method& method);
Extensions& extensionsOf(Thread& thread, types::Module& module);
Extensions& extensionsOf(Thread& thread, types::Assembly& assembly);
Extensions& extensionsOf(Thread& thread, types::LoadContext& context);

}  // namespace cilbridge::vm
