#include "interop/ffi/callbacks/callbacks.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <unordered_map>

#include "gc/handles.h"
#include "interop/ffi/call_stub.h"
#include "interop/ffi/callbacks/callback_stub.h"
#include "interop/ffi/callbacks/thunk_pool.h"
#include "metadata/custom_attribute.h"
#include "metadata/error.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/native_entry.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/stack_trace.h"

namespace cilbridge::ffi {
namespace {

constexpr intptr_t kWrapsNativeFunction = -1;  // in _invocationCount
constexpr size_t kFramesSearchedForTaker = 8;

template <class Receiver>
void runInRuntime(vm::Runtime& runtime, const void* entry, CallbackFrame& frame, Receiver receiver) {
  try {
    vm::callFromNative(runtime, entry, &frame, receiver);
  } catch (const vm::ShutdownRequested&) {
    // There is no result to give the native caller, and its frames cannot be unwound.
    for (;;) pause();
  }
}

[[noreturn]] void reportLateCall(const std::string& report) {
  fmt::print(stderr, "Process terminated. {}\n", report);
  std::abort();
}

// An [UnmanagedCallersOnly] method.
class MethodCallback final : public Callback {
 public:
  MethodCallback(vm::Runtime& runtime, const CallbackStub& stub, types::Method& method)
      : Callback(stub.layout), runtime_(runtime), entry_(stub.entry), name_(method.displayName()) {}

  void run(const ThunkDatum& /*datum*/, CallbackFrame& frame) override {
    runInRuntime(runtime_, entry_, frame, [&]() -> gc::Object* {
      if (isUnloaded) reportLateCall(fmt::format("Native code called {} after it was unloaded.", name_));
      return nullptr;
    });
  }

  std::atomic<bool> isUnloaded = false;

 private:
  vm::Runtime& runtime_;
  const void* entry_;
  std::string name_;
};

// What delegates that share a Callback have in common.
struct DelegateOrigin {
  Type* type;
  types::Method* method;  // Invoke, for a multicast delegate or a dynamic method
  types::Method* taker;   // the import that it was given to, or whatever asked for its pointer; may be null
  Type* statelessType;    // the type of its target, if any two such delegates behave alike; otherwise null

  auto operator<=>(const DelegateOrigin&) const = default;  // NOLINT(modernize-use-nullptr): no pointer is meant

  [[nodiscard]] types::LoadContext& shortestLivedContext() const {
    types::LoadContext* shortest = &type->loadContext();
    const auto consider = [&](auto* item) {
      if (item != nullptr && shortest->outlives(item->loadContext())) shortest = &item->loadContext();
    };
    consider(method);
    consider(taker);
    consider(statelessType);
    return *shortest;
  }
};

// Each thunk's datum is a weak handle to its delegate.
class DelegateCallback final : public Callback {
 public:
  DelegateCallback(vm::Runtime& runtime, const CallbackStub& stub, const DelegateOrigin& origin, gc::Handle standIn)
      : Callback(stub.layout),
        runtime_(runtime),
        entry_(stub.entry),
        standIn_(standIn),
        method_(origin.method->displayName()),
        taker_(origin.taker != nullptr ? origin.taker->displayName() : "the host") {}

  void run(const ThunkDatum& datum, CallbackFrame& frame) override {
    runInRuntime(runtime_, entry_, frame, [&] { return receiverOf(datum); });
  }

 private:
  [[nodiscard]] gc::Object* receiverOf(const ThunkDatum& datum) const {
    const auto handle = static_cast<gc::Handle>(datum.load(std::memory_order_acquire));
    gc::Object* delegate = handle != nullptr ? gc::HandleTable::get(handle) : nullptr;
    // The second look catches a handle that was retired and reused meanwhile.
    if (delegate != nullptr && datum.load(std::memory_order_acquire) != nullptr) return delegate;
    return receiverOfLateCall();
  }

  [[nodiscard, gnu::cold]] gc::Object* receiverOfLateCall() const {
    if (gc::Object* standIn = standIn_ != nullptr ? gc::HandleTable::get(standIn_) : nullptr) return standIn;
    reportLateCall(
        fmt::format("Native code called a delegate for {} after it was collected. It was passed to native code by {}. "
                    "Keep the delegate alive for as long as native code holds its function pointer.",
                    method_, taker_));
  }

  vm::Runtime& runtime_;
  const void* entry_;
  gc::Handle standIn_;  // weak: a copy that serves for stateless delegates which are gone; otherwise null
  std::string method_;
  std::string taker_;
};

// The callbacks whose origin lives as long as one load context.
struct DelegateCallbacks {
  std::mutex mutex;
  std::map<DelegateOrigin, std::shared_ptr<Callback>> byOrigin;
};

// A runtime's thunks. Delegates move, so they are found by their identity hash.
class Thunks {
 public:
  explicit Thunks(vm::Runtime& runtime)
      : invocationCount(vm::fieldNamed(runtime.types().core(CoreType::MulticastDelegate), "_invocationCount")),
        nativeFunction(vm::fieldNamed(runtime.types().core(CoreType::Delegate), "_methodPtrAux")),
        target(vm::fieldNamed(runtime.types().core(CoreType::Delegate), "_target")),
        handles_(runtime.heap().handles()) {}

  const void* forMethod(const std::shared_ptr<MethodCallback>& callback) {
    const std::scoped_lock lock(mutex_);
    if (byHash_.size() + ofMethods_.size() >= nextSweep_) sweep();
    return ofMethods_.emplace_back(callback.get(), pool_.make(callback, nullptr)).second;
  }

  const void* find(gc::Object* delegate, int32_t hash) {
    const std::scoped_lock lock(mutex_);
    return findLocked(delegate, hash);
  }

  const void* add(gc::Object* delegate, int32_t hash, const std::shared_ptr<Callback>& callback) {
    const std::scoped_lock lock(mutex_);
    if (const void* raced = findLocked(delegate, hash)) return raced;
    if (byHash_.size() + ofMethods_.size() >= nextSweep_) sweep();
    const gc::Handle handle = handles_.allocate(gc::HandleKind::WeakTrackResurrection, delegate);
    return byHash_.emplace(hash, Entry{handle, pool_.make(callback, handle)})->second.function;
  }

  gc::Object* delegateBehind(const void* function) {
    const std::scoped_lock lock(mutex_);
    const auto handle = static_cast<gc::Handle>(pool_.datumOf(function));
    return handle != nullptr ? gc::HandleTable::get(handle) : nullptr;
  }

  types::Field& invocationCount;
  types::Field& nativeFunction;
  types::Field& target;

 private:
  static constexpr size_t kFirstSweep = 256;

  struct Entry {
    gc::Handle handle;
    const void* function;
  };

  const void* findLocked(gc::Object* delegate, int32_t hash) const {
    const auto [first, last] = byHash_.equal_range(hash);
    for (auto entry = first; entry != last; ++entry) {
      if (gc::HandleTable::get(entry->second.handle) == delegate) return entry->second.function;
    }
    return nullptr;
  }

  void sweep() {
    std::erase_if(byHash_, [&](const auto& item) {
      const Entry& entry = item.second;
      if (gc::HandleTable::get(entry.handle) != nullptr) return false;
      pool_.retire(entry.function);
      handles_.free(entry.handle);
      return true;
    });
    std::erase_if(ofMethods_, [&](const auto& item) {
      const bool isUnloaded = item.first->isUnloaded;
      if (isUnloaded) pool_.retire(item.second);
      return isUnloaded;
    });
    const size_t live = byHash_.size() + ofMethods_.size();
    nextSweep_ = kFirstSweep + live + live / 2;
  }

  gc::HandleTable& handles_;
  std::mutex mutex_;
  ThunkPool pool_;
  std::unordered_multimap<int32_t, Entry> byHash_;
  std::vector<std::pair<const MethodCallback*, const void*>> ofMethods_;
  size_t nextSweep_ = kFirstSweep;
};

// The thunk is made once this has won its place on the method.
struct UnmanagedEntry {
  UnmanagedEntry(vm::Thread& thread, types::Method& method)
      : callback(std::make_shared<MethodCallback>(thread.runtime(), CallbackStub(thread, method, {.marshals = false}),
                                                  method)) {}
  ~UnmanagedEntry() { callback->isUnloaded = true; }

  std::shared_ptr<MethodCallback> callback;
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
    attachCallStub(thread, method, makeCallStub(thread, invoke, CallOptions::ofDelegate(delegateType), loadTarget));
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

// As the class that holds a C# lambda which captures nothing.
bool hasNoState(Type& type) {
  const auto isStatic = [](const types::Field* field) { return field->isStatic(); };
  for (Type* level = &type; level != nullptr; level = level->baseType()) {
    if (!std::all_of(level->fields().begin(), level->fields().end(), isStatic)) return false;
  }
  return !type.isArray();
}

// The innermost frame that is not one of Marshal's.
types::Method* currentTaker(vm::Thread& thread) {
  for (const vm::StackFrame& frame : vm::captureStack(thread, kFramesSearchedForTaker)) {
    if (frame.method->kind() == types::MethodKind::Defined && !kMarshal.names(frame.method->owner())) {
      return frame.method;
    }
  }
  return nullptr;
}

DelegateOrigin originOf(vm::Thread& thread, const Thunks& thunks, const vm::Root& delegate) {
  Type& type = vm::typeOf(delegate);
  const bool isSingle = vm::fieldOf<intptr_t>(delegate, thunks.invocationCount) == 0;
  types::Method* method = isSingle ? vm::methodOfDelegate(thread, delegate) : nullptr;
  if (method == nullptr || method->kind() != types::MethodKind::Defined) {
    return {&type, &vm::invokeMethodOf(type), currentTaker(thread), nullptr};
  }
  gc::Object* target = vm::getReference(delegate, thunks.target);
  const bool hasTarget = target != nullptr && target != delegate;
  Type& targetType = hasTarget ? vm::typeOf(target) : type;
  return {&type, method, currentTaker(thread), !hasTarget || hasNoState(targetType) ? &targetType : nullptr};
}

gc::Handle makeStandIn(vm::Thread& thread, const Thunks& thunks, const vm::Root& delegate,
                       types::LoadContext& context) {
  const vm::Root copy(thread, vm::cloneObject(thread, delegate));
  if (vm::getReference(copy, thunks.target) == delegate) vm::setReference(thread, copy, thunks.target, copy);
  vm::keepAlive(thread, context, copy);
  return thread.runtime().heap().handles().allocate(gc::HandleKind::WeakTrackResurrection, copy);
}

std::shared_ptr<Callback> callbackFor(vm::Thread& thread, const Thunks& thunks, const vm::Root& delegate) {
  const CallbackStub& stub = callbackStubOf(thread, vm::typeOf(delegate));
  const DelegateOrigin origin = originOf(thread, thunks, delegate);
  types::LoadContext& context = origin.shortestLivedContext();
  auto& known = vm::extensionsOf(thread, context).get<DelegateCallbacks>();
  {
    const std::scoped_lock lock(known.mutex);
    if (const auto found = known.byOrigin.find(origin); found != known.byOrigin.end()) return found->second;
  }
  const gc::Handle standIn = origin.statelessType != nullptr ? makeStandIn(thread, thunks, delegate, context) : nullptr;
  auto made = std::make_shared<DelegateCallback>(thread.runtime(), stub, origin, standIn);
  const std::scoped_lock lock(known.mutex);
  return known.byOrigin.try_emplace(origin, std::move(made)).first->second;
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
  const std::shared_ptr<Callback> callback = callbackFor(thread, thunks, root);
  return thunks.add(root, hash, callback);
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
  return functionPointerOfMethod(thread, method);
}

const void* functionPointerOfMethod(vm::Thread& thread, types::Method& method) {
  auto& thunks = thread.runtime().extension<Thunks>();
  auto& entry = vm::extensionsOf(thread, method).get<UnmanagedEntry>(thread, method);
  std::call_once(entry.once, [&] { entry.function = thunks.forMethod(entry.callback); });
  return entry.function;
}

}  // namespace cilbridge::ffi
