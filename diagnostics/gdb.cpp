// --gdb. The protocol is that of "JIT Compilation Interface" in gdb's manual.

#include <forward_list>
#include <mutex>

#include "diagnostics/parts.h"
#include "diagnostics/symbol_file.h"
#include "runtime/vm/code_observers.h"

namespace cilbridge::diagnostics {

struct GdbEntry {
  GdbEntry* next;
  GdbEntry* previous;
  const char* symbolFile;
  uint64_t size;
};

struct GdbDescriptor {
  enum class Action : uint32_t { None, Register, Unregister };

  uint32_t version = 1;
  Action action = Action::None;
  GdbEntry* relevant = nullptr;
  GdbEntry* first = nullptr;
};

// gdb finds these two by their names, so they belong to the process. It keeps a breakpoint in the function.
extern "C" {
GdbDescriptor __jit_debug_descriptor;

// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::noinline]] void __jit_debug_register_code() { asm volatile("" : : "r"(&__jit_debug_descriptor) : "memory"); }
}

namespace {

std::mutex gdbDescriptorMutex;

// Needs the mutex.
void tellGdb(GdbDescriptor::Action action, GdbEntry& entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_register_code();
}

// Keeps a symbol file in gdb's list for as long as it exists.
class GdbRegistration {
 public:
  explicit GdbRegistration(std::string symbolFile) : symbolFile_(std::move(symbolFile)) {
    const std::scoped_lock lock(gdbDescriptorMutex);
    entry_ = {__jit_debug_descriptor.first, nullptr, symbolFile_.data(), symbolFile_.size()};
    if (entry_.next != nullptr) entry_.next->previous = &entry_;
    __jit_debug_descriptor.first = &entry_;
    tellGdb(GdbDescriptor::Action::Register, entry_);
  }

  ~GdbRegistration() {
    const std::scoped_lock lock(gdbDescriptorMutex);
    if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
    (entry_.previous != nullptr ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
    tellGdb(GdbDescriptor::Action::Unregister, entry_);
  }

  GdbRegistration(const GdbRegistration&) = delete;
  GdbRegistration& operator=(const GdbRegistration&) = delete;

 private:
  std::string symbolFile_;
  GdbEntry entry_{};
};

// They hang from the method, and so go when it is unloaded.
struct GdbRegistrations {
  std::mutex mutex;
  std::forward_list<GdbRegistration> ofEachTier;
};

void registerWithGdb(vm::Thread& thread, const vm::CompiledMethod& code) {
  std::string symbolFile = toSymbolFile(describe(thread, code));
  auto& registrations = vm::extensionsOf(thread, *code.method).get<GdbRegistrations>();
  const std::scoped_lock lock(registrations.mutex);
  registrations.ofEachTier.emplace_front(std::move(symbolFile));
}

}  // namespace

void informGdb(vm::Runtime& runtime) { runtime.extension<vm::CodeObservers>().add(registerWithGdb); }

}  // namespace cilbridge::diagnostics
