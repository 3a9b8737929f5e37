// ECMA-335 II.10.5.3.3.

#include "metadata/error.h"
#include "runtime/types/load_errors.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exception_trace.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/statics.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

// Follows who waits for whom. There is no cycle to get lost in: the thread that would close one does not wait.
bool wouldWaitForItself(const Thread& thread, const TypeState& state) {
  const TypeState* awaited = &state;
  while (awaited != nullptr && awaited->initializer != nullptr) {
    if (awaited->initializer == &thread) return true;
    awaited = awaited->initializer->state().awaitedType;
  }
  return false;
}

// The right to run a type's initializer, if this thread got it.
class InitializerClaim {
 public:
  InitializerClaim(Thread& thread, TypeState& state) : thread_(thread), state_(state) {
    if (!tryToSettle()) thread.shared().initializationWaiters.waitUntil(thread, [this] { return tryToSettle(); });
  }

  ~InitializerClaim() {
    if (!isHeld_) return;
    {
      const std::lock_guard lock(thread_.shared().initializationMutex);
      state_.initializer = nullptr;
    }
    thread_.shared().initializationWaiters.wakeAll();
  }

  InitializerClaim(const InitializerClaim&) = delete;
  InitializerClaim& operator=(const InitializerClaim&) = delete;

  bool isHeld() const { return isHeld_; }

 private:
  bool tryToSettle() {
    const std::lock_guard lock(thread_.shared().initializationMutex);
    thread_.state().awaitedType = nullptr;
    if (state_.isInitialized != 0 || state_.initializationFailure != nullptr) return true;
    if (state_.initializer == nullptr) {
      state_.initializer = &thread_;
      isHeld_ = true;
      return true;
    }
    if (wouldWaitForItself(thread_, state_)) return true;
    thread_.state().awaitedType = &state_;
    return false;
  }

  Thread& thread_;
  TypeState& state_;
  bool isHeld_ = false;
};

gc::Object* makeInitializationFailure(Thread& thread, types::Type& type, const std::exception& cause) {
  const CoreMembers& core = thread.shared().core;
  const Root inner(thread, toManagedException(thread, cause));
  const Root name(thread, makeString(thread, types::qualifiedName(type.nameSpace(), type.name())));
  types::Type& failureType = thread.types().coreType("System", "TypeInitializationException");
  const Root failure(thread, allocateObject(thread, failureType));
  call(thread, methodNamed(failureType, ".ctor", {&core.string, &core.exception}), failure, name, inner);
  return failure;
}

void runInitializer(Thread& thread, types::Method& initializer, TypeState& state) {
  try {
    call(thread, initializer);
    state.isInitialized.store(1, std::memory_order_release);
  } catch (const std::exception& cause) {
    gc::Object* failure = makeInitializationFailure(thread, initializer.owner(), cause);
    state.initializationFailure = makeHandleIn(thread, initializer.loadContext(), gc::HandleKind::Strong, failure);
  }
}

void initializeTypeAlone(Thread& thread, types::Type& type, TypeState& state) {
  types::Method* initializer = type.containsGenericParameters() ? nullptr : type.typeInitializer();
  if (initializer == nullptr) {
    state.isInitialized.store(1, std::memory_order_release);
    return;
  }
  if (const InitializerClaim claim(thread, state); claim.isHeld()) runInitializer(thread, *initializer, state);
  if (const gc::Handle failure = state.initializationFailure) {
    clearTrace(thread, gc::HandleTable::get(failure));
    throwManaged(thread, gc::HandleTable::get(failure));
  }
}

}  // namespace

const std::atomic<uintptr_t>& initializedFlagOf(Thread& thread, types::Type& type) {
  return stateOf(thread, type).isInitialized;
}

void initializeType(Thread& thread, types::Type& type) {
  TypeState& state = stateOf(thread, type);
  if (state.isInitialized.load(std::memory_order_acquire) != 0) return;
  if (type.module() != nullptr) initializeModule(thread, *type.module());
  initializeTypeAlone(thread, type, state);
}

bool isModuleInitialized(Thread& thread, types::Module& module) {
  std::atomic<bool>& known = stateOf(thread, module).isInitialized;
  if (known.load(std::memory_order_acquire)) return true;
  types::Type& global = module.globalType();
  if (global.typeInitializer() != nullptr && stateOf(thread, global).isInitialized == 0) return false;
  known.store(true, std::memory_order_release);
  return true;
}

void initializeModule(Thread& thread, types::Module& module) {
  if (isModuleInitialized(thread, module)) return;
  initializeTypeAlone(thread, module.globalType(), stateOf(thread, module.globalType()));
}

}  // namespace cilbridge::vm
