#include "runtime/vm/direct_entry.h"

#include <algorithm>
#include <cstring>

#include "runtime/vm/native_entry.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {

// Returned in rax and xmm0, so it stands for a result in either.
struct EitherResult {
  uintptr_t integer;
  double real;
};

struct DirectCall {
  ThreadContext* context;
  const void* code;
  EntryFrame entry;
};
static_assert(offsetof(DirectCall, entry.stackPointer) == 24, "as in trampolines.S");

// As cilbridgeEnter, for arguments that are in their registers already.
extern "C" [[gnu::visibility("hidden")]] EitherResult cilbridgeEnterDirectly(uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                                                                             uintptr_t, DirectCall* call, double,
                                                                             double, double, double, double, double,
                                                                             double, double);

// A method's. The thunk puts its address in the sixth integer register.
class DirectEntry {
 public:
  static constexpr size_t kMostIntegers = 5;
  static constexpr size_t kMostFloats = 8;

  DirectEntry(Thread& thread, types::Method& method, const void* general)
      : runtimeKey_(thread.shared().threads.guests().key()),
        code_(entryOf(thread, method)),
        general_(reinterpret_cast<decltype(&enter)>(const_cast<void*>(general))) {
    const Thunk thunk{.self = this};
    const CodeSpace space = allocateCode(thread, method, sizeof thunk);
    std::memcpy(space.writable, &thunk, sizeof thunk);
    address_ = space.executable;
  }

  const void* address() const { return address_; }

 private:
  // It does what a RuntimeScope and runUnderEntry do, short of saving what an outer scope would have set.
  static EitherResult enter(uintptr_t i0, uintptr_t i1, uintptr_t i2, uintptr_t i3, uintptr_t i4,
                            const DirectEntry* self, double f0, double f1, double f2, double f3, double f4, double f5,
                            double f6, double f7) {
    Thread* const thread = Guests::latestVisitTo(self->runtimeKey_);
    if (thread == nullptr || Thread::current() != nullptr) [[unlikely]] {
      return self->general_(i0, i1, i2, i3, i4, self, f0, f1, f2, f3, f4, f5, f6, f7);
    }
    ThreadState& state = thread->state();
    state.openScopes.store(1, std::memory_order_release);
    if (!tryEnterManagedMode(thread->context())) [[unlikely]] {
      state.openScopes.store(0, std::memory_order_release);
      return self->general_(i0, i1, i2, i3, i4, self, f0, f1, f2, f3, f4, f5, f6, f7);
    }
    ThreadRegistry::makeCurrent(thread);
    DirectCall call{&thread->context(), self->code_, {OnException::Abort}};
    state.innermostEntry = &call.entry;
    const EitherResult result = cilbridgeEnterDirectly(i0, i1, i2, i3, i4, &call, f0, f1, f2, f3, f4, f5, f6, f7);
    state.innermostEntry = nullptr;
    if (call.entry.outcome == EntryFrame::Outcome::Abandoned) [[unlikely]] {
      state.gcFrames = nullptr;
      continueShutdown(*thread, call.entry);
    }
    ThreadRegistry::makeCurrent(nullptr);
    thread->enterNativeMode();
    state.openScopes.store(0, std::memory_order_release);
    return result;
  }

  // It leaves waiting for a collection to the general way, so that no argument need be saved across a call.
  static bool tryEnterManagedMode(ThreadContext& context) {
    context.mode.store(ThreadMode::Managed, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (context.pollRequested.load(std::memory_order_acquire) == 0) return true;
    context.mode.store(ThreadMode::Native, std::memory_order_release);
    return false;
  }

  struct [[gnu::packed]] Thunk {
    uint16_t moveToR9 = 0xB949;
    const DirectEntry* self;
    uint16_t moveToRax = 0xB848;
    decltype(&enter) target = enter;
    uint16_t jumpToRax = 0xE0FF;
  };

  const void* runtimeKey_;
  const void* code_;
  decltype(&enter) general_;
  const void* address_;
};

const void* directEntryOf(Thread& thread, types::Method& method, const void* general) {
  const types::TypeList parameters = method.signature().parameters;
  const size_t floats = std::ranges::count_if(parameters, [](types::Type* type) {
    return type->storage() == types::Storage::R4 || type->storage() == types::Storage::R8;
  });
  if (floats > DirectEntry::kMostFloats || parameters.size() - floats > DirectEntry::kMostIntegers) return general;
  return extensionsOf(thread, method).get<DirectEntry>(thread, method, general).address();
}

}  // namespace cilbridge::vm
