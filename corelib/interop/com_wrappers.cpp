#include "corelib/interop/com_wrappers.h"

#include <atomic>

#include "corelib/entry_points.h"
#include "corelib/qcall.h"
#include "interop/ffi/callbacks/callbacks.h"
#include "interop/ffi/stub.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::corelib {
namespace {

constexpr ffi::CoreName kComWrappers{ffi::kInteropServices, "ComWrappers"};

constexpr uint32_t kComOk = 0;
constexpr uint32_t kComNotImplemented = 0x80004001;
constexpr uint32_t kComNoInterface = 0x80004002;
constexpr uint32_t kComNullPointer = 0x80004003;
constexpr uint32_t kComFailure = 0x80004005;
constexpr uint32_t kComObjectIsGone = 0x80131622;

// ComWrappers.ManagedObjectWrapper, as far as native code needs it.
struct ComWrapper {
  static constexpr uint64_t kCountMask = 0x7FFFFFFF;
  static constexpr uintptr_t kDispatchAlignment = 64;  // each such block of interface pointers starts with the wrapper

  static ComWrapper& of(const void* self) {
    return **vm::detail::fromWord<ComWrapper**>(uintptr_t(self) & ~(kDispatchAlignment - 1));
  }

  gc::Handle holder;
  std::atomic<uint64_t> counts;  // COM's is in the low half
};

// Native code may call these two on any thread, and they never wait for the runtime.
uint32_t comAddRef(const void* self) { return ++ComWrapper::of(self).counts & ComWrapper::kCountMask; }

uint32_t comRelease(const void* self) {
  std::atomic<uint64_t>& counts = ComWrapper::of(self).counts;
  uint64_t seen = counts.load();
  do {
    if ((seen & ComWrapper::kCountMask) == 0) return 0;
  } while (!counts.compare_exchange_weak(seen, seen - 1));
  return (seen - 1) & ComWrapper::kCountMask;
}

uint32_t comUntrackedCount(const void* /*self*/) { return 1; }
uint32_t comNotImplemented(const void* /*self*/) { return kComNotImplemented; }

// The one method of the interface by which CoreLib knows its own wrappers.
uint32_t comIsCurrentVersion(const void* /*self*/, const void* version) {
  return version == reinterpret_cast<const void*>(&comIsCurrentVersion) ? kComOk : kComFailure;
}

// CustomQueryInterfaceResult.
enum class CustomAnswer : int32_t { Handled, NotHandled, Failed };

CustomAnswer askCustomQueryInterface(vm::Thread& thread, const vm::Root& holder, const void* id, void** result) {
  try {
    types::Method& ask = kComWrappers.method(thread.types(), "CallICustomQueryInterface", 3);
    return vm::call<CustomAnswer>(thread, ask, holder, id, result);
  } catch (const vm::ManagedException&) {
    return CustomAnswer::Failed;
  }
}

void* findComInterface(vm::Thread& thread, ComWrapper& wrapper, std::string_view among, const void* id) {
  types::Type& outer = kComWrappers.in(thread.types());
  types::Type* type = outer.module()->findNestedType(outer, "ManagedObjectWrapper");
  CILBRIDGE_CHECK(type != nullptr && type->findMethod(among, 1) != nullptr, "CoreLib's ComWrappers has changed");
  return vm::call<void*>(thread, *type->findMethod(among, 1), &wrapper, id);
}

uint32_t comQueryInterface(vm::Thread& thread, const void* self, const void* id, void** result) {
  if (result == nullptr || id == nullptr) return kComNullPointer;
  *result = nullptr;
  ComWrapper& wrapper = ComWrapper::of(self);
  const vm::Root holder(thread, wrapper.holder != nullptr ? gc::HandleTable::get(wrapper.holder) : nullptr);
  if (holder == nullptr) return kComObjectIsGone;

  void* found = findComInterface(thread, wrapper, "AsRuntimeDefined", id);
  if (found == nullptr) {
    const CustomAnswer answer = askCustomQueryInterface(thread, holder, id, result);
    if (answer == CustomAnswer::Handled) return kComOk;
    if (answer != CustomAnswer::Failed) found = findComInterface(thread, wrapper, "AsUserDefined", id);
  }
  *result = found;
  if (found == nullptr) return kComNoInterface;
  comAddRef(found);
  return kComOk;
}

// A runtime's IUnknown, followed by the four methods of IReferenceTrackerTarget.
struct ComVtable {
  explicit ComVtable(vm::Thread& thread) {
    ffi::Stub il(thread);
    il.loadArguments(0, 3).callRuntime<&comQueryInterface>().emit(metadata::Opcode::Ret);
    types::Type* pointer = &il.core(types::CoreType::IntPtr);
    const std::array parameters{pointer, pointer, pointer};
    types::Method& query = il.finishMethod(kComWrappers.in(thread.types()), "QueryInterface",
                                           {.returnType = &il.core(types::CoreType::Int32), .parameters = parameters});
    slots.fill(reinterpret_cast<const void*>(&comNotImplemented));
    slots[0] = ffi::functionPointerOfMethod(thread, query);
    slots[1] = reinterpret_cast<const void*>(&comAddRef);
    slots[2] = reinterpret_cast<const void*>(&comRelease);
  }

  std::array<const void*, 7> slots{};
};

const void* const* comVtable(vm::Thread& thread) {
  return vm::extensionsOf(thread, kComWrappers.in(thread.types())).get<ComVtable>(thread).slots.data();
}

void getUnknownMethods(vm::Thread& thread, const void** query, const void** addRef, const void** release) {
  const void* const* slots = comVtable(thread);
  *query = slots[0];
  *addRef = slots[1];
  *release = slots[2];
}

const void* getUntrackedCount(vm::Thread& /*thread*/) { return reinterpret_cast<const void*>(&comUntrackedCount); }
const void* getVersionCheck(vm::Thread& /*thread*/) { return reinterpret_cast<const void*>(&comIsCurrentVersion); }

gc::Handle allocateHolderHandle(vm::Thread& thread, ObjectHandleOnStack holder) {
  const auto* wrapper = vm::fieldOf<ComWrapper*>(holder.get(), "_wrapper");
  return thread.runtime().heap().handles().allocateCounted(holder.get(),
                                                           reinterpret_cast<const uint32_t*>(&wrapper->counts));
}

void registerRootTest(vm::Thread& /*thread*/) {}  // the collector reads each counted handle's count itself

bool hasTrackerManager(vm::Thread& /*thread*/) {
  fail(ErrorKind::PlatformNotSupported, "IReferenceTracker, which WinUI's objects implement, is not supported.");
}

}  // namespace

void addComWrappers(EntryPoints& entryPoints) {
  using vm::guarded;
  entryPoints.qcall("ComWrappers_GetIUnknownImpl", guarded<&getUnknownMethods>());
  entryPoints.qcall("ComWrappers_GetIReferenceTrackerTargetVftbl", guarded<&comVtable>());
  entryPoints.qcall("ComWrappers_GetUntrackedAddRefRelease", guarded<&getUntrackedCount>());
  entryPoints.qcall("ComWrappers_GetTaggedImpl", guarded<&getVersionCheck>());
  entryPoints.qcall("ComWrappers_AllocateRefCountedHandle", guarded<&allocateHolderHandle>());
  entryPoints.qcall("ComWrappers_RegisterIsRootedCallback", guarded<&registerRootTest>());
  entryPoints.qcall("TrackerObjectManager_HasReferenceTrackerManager", guarded<&hasTrackerManager>());
}

}  // namespace cilbridge::corelib
