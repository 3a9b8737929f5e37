#include "interop/ffi/callbacks.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <unordered_map>

#include "gc/handles.h"
#include "interop/ffi/call_stub.h"
#include "interop/ffi/callback_stub.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::ffi {
namespace {

constexpr intptr_t kWrapsNativeFunction = -1;  // in _invocationCount

// A function pointer into managed code.
class Thunk : public Callback {
 public:
  Thunk(vm::Runtime& runtime, const CallbackStub& stub) : Callback(stub.plan()), runtime_(runtime), stub_(stub) {}

  void run(const std::byte* arguments, void* result) final {
    try {
      const vm::RuntimeScope scope(runtime_);
      stub_.run(scope.thread(), arguments, result, receiver());
    } catch (const vm::ShutdownRequested&) {
      // There is no result to give the native caller, and its frames cannot be unwound.
      for (;;) pause();
    }
  }

 private:
  [[nodiscard]] virtual gc::Object* receiver() const { return nullptr; }

  vm::Runtime& runtime_;
  const CallbackStub& stub_;
};

// It outlives its delegate, so that a late call is caught.
class DelegateThunk final : public Thunk {
 public:
  DelegateThunk(vm::Runtime& runtime, const CallbackStub& stub, gc::Handle handle, types::Method& method)
      : Thunk(runtime, stub), handle_(handle), method_(method) {}

  // Null once it is collected. The second look at the handle catches one that was retired and reused meanwhile.
  [[nodiscard]] gc::Object* delegate() const {
    const gc::Handle handle = handle_.load();
    gc::Object* object = handle != nullptr ? gc::HandleTable::get(handle) : nullptr;
    return handle_.load() != nullptr ? object : nullptr;
  }

  void retire(gc::HandleTable& handles) { handles.free(handle_.exchange(nullptr)); }

 private:
  [[nodiscard]] gc::Object* receiver() const override {
    if (gc::Object* object = delegate()) return object;
    fmt::print(stderr,
               "Process terminated. Native code called a delegate for {} after it was collected. Keep the delegate "
               "alive for as long as native code holds its function pointer.\n",
               method_.displayName());
    std::abort();
  }

  std::atomic<gc::Handle> handle_;  // weak
  types::Method& method_;
};

// A runtime's thunks. Delegates move, so they are found by their identity hash.
class Thunks {
 public:
  explicit Thunks(vm::Runtime& runtime)
      : invocationCount(vm::fieldNamed(runtime.types().core(CoreType::MulticastDelegate), "_invocationCount")),
        nativeFunction(vm::fieldNamed(runtime.types().core(CoreType::Delegate), "_methodPtrAux")),
        runtime_(runtime) {}

  const void* forStaticMethod(const CallbackStub& stub) {
    const std::scoped_lock lock(mutex_);
    return closures_.make(staticThunks_.emplace_back(runtime_, stub));
  }

  const void* find(gc::Object* delegate, int32_t hash) {
    const std::scoped_lock lock(mutex_);
    return findLocked(delegate, hash);
  }

  const void* add(gc::Object* delegate, int32_t hash, const CallbackStub& stub, types::Method& method) {
    const std::scoped_lock lock(mutex_);
    if (const void* raced = findLocked(delegate, hash)) return raced;
    if (byHash_.size() >= nextSweep_) sweep();
    const gc::Handle handle = runtime_.heap().handles().allocate(gc::HandleKind::WeakTrackResurrection, delegate);
    DelegateThunk& thunk = delegateThunks_.emplace_back(runtime_, stub, handle, method);
    const void* function = closures_.make(thunk);
    byHash_.emplace(hash, Entry{&thunk, function});
    byFunction_.emplace(function, &thunk);
    return function;
  }

  gc::Object* delegateBehind(const void* function) {
    const std::scoped_lock lock(mutex_);
    const auto found = byFunction_.find(function);
    return found != byFunction_.end() ? found->second->delegate() : nullptr;
  }

  types::Field& invocationCount;
  types::Field& nativeFunction;

 private:
  static constexpr size_t kFirstSweep = 256;

  struct Entry {
    DelegateThunk* thunk;
    const void* function;
  };

  const void* findLocked(gc::Object* delegate, int32_t hash) const {
    const auto [first, last] = byHash_.equal_range(hash);
    for (auto entry = first; entry != last; ++entry) {
      if (entry->second.thunk->delegate() == delegate) return entry->second.function;
    }
    return nullptr;
  }

  void sweep() {
    std::erase_if(byHash_, [&](const auto& item) {
      const Entry& entry = item.second;
      if (entry.thunk->delegate() != nullptr) return false;
      entry.thunk->retire(runtime_.heap().handles());
      byFunction_.erase(entry.function);
      return true;
    });
    nextSweep_ = kFirstSweep + 2 * byHash_.size();
  }

  vm::Runtime& runtime_;
  std::mutex mutex_;
  ClosurePool closures_;
  std::deque<Thunk> staticThunks_;
  std::deque<DelegateThunk> delegateThunks_;
  std::unordered_multimap<int32_t, Entry> byHash_;
  std::unordered_map<const void*, DelegateThunk*> byFunction_;
  size_t nextSweep_ = kFirstSweep;
};

// The stub of an [UnmanagedCallersOnly] method. Its function is made once the stub has won its place on the method.
struct UnmanagedEntry {
  UnmanagedEntry(vm::Thread& thread, types::Method& method) : stub(thread, method, {.marshals = false}) {}

  CallbackStub stub;
  std::once_flag once;
  const void* function = nullptr;
};

// The code of a delegate that wraps a native function.
struct WrapperEntry {
  WrapperEntry(vm::Thread& thread, Type& delegateType, types::Field& nativeFunction) {
    types::Method& invoke = vm::invokeMethodOf(delegateType);
    types::Method& method =
        delegateType.loadContext().makeSyntheticMethod(delegateType, "NativeCall", invoke.signature());
    const auto loadTarget = [&](Stub& stub) { stub.loadArgument(0).emit(Opcode::Ldfld, nativeFunction); };
    vm::attachBody(thread, method, makeCallStub(thread, invoke, CallOptions::ofDelegate(delegateType), loadTarget));
    code = vm::entryOf(thread, method);
  }

  const void* code;
};

const CallbackStub& callbackStubOf(vm::Thread& thread, Type& delegateType) {
  vm::Extensions& extensions = vm::extensionsOf(thread, delegateType);
  if (const auto* stub = extensions.find<CallbackStub>()) return *stub;
  if (!delegateType.typeArguments().empty()) {
    fail(ErrorKind::Argument, "A generic delegate cannot be marshalled: {}.", delegateType.displayName());
  }
  return extensions.get<CallbackStub>(thread, vm::invokeMethodOf(delegateType), CallOptions::ofDelegate(delegateType));
}

}  // namespace

const void* functionPointerFor(vm::Thread& thread, gc::Object* delegate) {
  if (delegate == nullptr) return nullptr;
  const vm::Root root(thread, delegate);
  auto& thunks = thread.runtime().extension<Thunks>();
  const intptr_t invocationCount = vm::fieldOf<intptr_t>(root, thunks.invocationCount);
  if (invocationCount == kWrapsNativeFunction) return vm::fieldOf<const void*>(root, thunks.nativeFunction);

  const int32_t hash = vm::identityHashOf(thread, root);
  if (const void* function = thunks.find(root, hash)) return function;
  Type& type = vm::typeOf(root);
  const CallbackStub& stub = callbackStubOf(thread, type);
  types::Method* method = invocationCount == 0 ? vm::methodOfDelegate(thread, root) : nullptr;
  return thunks.add(root, hash, stub, method != nullptr ? *method : vm::invokeMethodOf(type));
}

gc::Object* delegateFor(vm::Thread& thread, const void* function, Type& delegateType) {
  if (function == nullptr) return nullptr;
  auto& thunks = thread.runtime().extension<Thunks>();
  gc::Object* original = thunks.delegateBehind(function);
  if (original != nullptr && types::derivesFrom(vm::typeOf(original), delegateType)) return original;
  if (delegateType.isAbstract()) {
    fail(ErrorKind::Argument, "A native function cannot become a {}: it has no signature.", delegateType.displayName());
  }

  const void* code =
      vm::extensionsOf(thread, delegateType).get<WrapperEntry>(thread, delegateType, thunks.nativeFunction).code;
  gc::Object* delegate = vm::allocateObject(thread, delegateType);
  vm::setReference(thread, delegate, "_target", delegate);
  vm::fieldOf<const void*>(delegate, "_methodPtr") = code;
  vm::fieldOf<const void*>(delegate, thunks.nativeFunction) = function;
  vm::fieldOf<intptr_t>(delegate, thunks.invocationCount) = kWrapsNativeFunction;
  return delegate;
}

const void* unmanagedEntryOf(vm::Thread& thread, types::Method& method) {
  if (method.kind() != types::MethodKind::Defined ||
      !metadata::hasAttribute(method.module()->image(), method.token(), kInteropServices,
                              "UnmanagedCallersOnlyAttribute")) {
    return nullptr;
  }
  if (!method.isStatic() || !method.methodArguments().empty() || !method.owner().typeArguments().empty()) {
    fail(ErrorKind::InvalidProgram, "{} is [UnmanagedCallersOnly], so it must be static and not generic.",
         method.displayName());
  }
  auto& thunks = thread.runtime().extension<Thunks>();
  auto& entry = vm::extensionsOf(thread, method).get<UnmanagedEntry>(thread, method);
  std::call_once(entry.once, [&] { entry.function = thunks.forStaticMethod(entry.stub); });
  return entry.function;
}

}  // namespace cilbridge::ffi
