#include "host/embedding/teardown/safe_handles.h"

#include <sys/socket.h>
#include <unistd.h>

#include <mutex>
#include <vector>

#include "runtime/vm/calls.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/wrapping.h"

namespace cilbridge::embedding {
namespace {

constexpr int32_t kClosedState = 1;  // in SafeHandle._state
constexpr size_t kFirstSweep = 64;

types::Type& safeHandleType(vm::Thread& thread) {
  return thread.types().coreType("System.Runtime.InteropServices", "SafeHandle");
}

// The mutex is taken in managed mode, so its holders reach no safepoint.
struct SafeHandles {
  std::mutex mutex;
  std::vector<gc::Handle> all;  // weak, oldest first
  size_t nextSweep = kFirstSweep;
};

void rememberSafeHandle(vm::Thread& thread, gc::Object* object) {
  gc::HandleTable& table = thread.runtime().heap().handles();
  auto& handles = thread.runtime().extension<SafeHandles>();
  const std::scoped_lock lock(handles.mutex);
  handles.all.push_back(table.allocate(gc::HandleKind::WeakTrackResurrection, object));
  if (handles.all.size() < handles.nextSweep) return;
  std::erase_if(handles.all, [&](gc::Handle weak) {
    const bool isDead = gc::HandleTable::get(weak) == nullptr;
    if (isDead) table.free(weak);
    return isDead;
  });
  handles.nextSweep = kFirstSweep + 2 * handles.all.size();
}

class SafeHandleConstructor final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    types::Type& owner = method.owner();
    if (!method.isConstructor() || owner.name() != "SafeHandle" || &owner != &safeHandleType(thread)) return nullptr;
    types::Method& inner = vm::wrapOwnBody(thread, method);
    vm::IlBuilder il(thread);
    il.loadArguments(0, 1 + method.signature().parameters.size()).emit(metadata::Opcode::Call, inner);
    return il.loadArgument(0).callRuntime<&rememberSafeHandle>().emit(metadata::Opcode::Ret).finish();
  }
};

// By SafeHandle's own fields: a derived class may have others of the same names.
class SafeHandleView {
 public:
  explicit SafeHandleView(vm::Thread& thread)
      : value_(vm::fieldNamed(safeHandleType(thread), "handle")),
        state_(vm::fieldNamed(safeHandleType(thread), "_state")),
        isOwned_(vm::fieldNamed(safeHandleType(thread), "_ownsHandle")) {}

  bool isOpenAndOwned(gc::Object* object) const {
    return object != nullptr && vm::fieldOf<bool>(object, isOwned_) && (stateOf(object) & kClosedState) == 0;
  }
  int32_t& stateOf(gc::Object* object) const { return vm::fieldOf<int32_t>(object, state_); }
  int descriptorOf(gc::Object* object) const { return static_cast<int>(vm::fieldOf<intptr_t>(object, value_)); }

  static bool isSocket(gc::Object* object) {
    const types::Type& type = vm::typeOf(object);
    return type.name() == "SafeSocketHandle" && type.module()->assembly().isFramework();
  }

 private:
  types::Field& value_;
  types::Field& state_;
  types::Field& isOwned_;
};

void callReleaseHandle(vm::Thread& thread, const vm::Root& object) {
  const auto callVirtual = [&](std::string_view name) {
    types::Method& method = vm::resolveVirtual(thread, object, vm::methodNamed(safeHandleType(thread), name, 0));
    return vm::call<bool>(thread, method, object);
  };
  // One handle that cannot be released is no reason to keep the rest.
  try {
    if (!callVirtual("get_IsInvalid")) callVirtual("ReleaseHandle");
  } catch (const vm::ManagedException&) {   // NOLINT(bugprone-empty-catch)
  } catch (const vm::ShutdownRequested&) {  // NOLINT(bugprone-empty-catch): it waited for a thread that has ended
  }
}

}  // namespace

void trackSafeHandles(vm::Runtime& runtime) { runtime.addBodyProvider(std::make_unique<SafeHandleConstructor>()); }

void shutDownSockets(vm::Thread& thread) {
  const SafeHandleView view(thread);
  auto& handles = thread.runtime().extension<SafeHandles>();
  const std::scoped_lock lock(handles.mutex);
  for (const gc::Handle weak : handles.all) {
    gc::Object* object = gc::HandleTable::get(weak);
    if (view.isOpenAndOwned(object) && view.isSocket(object)) shutdown(view.descriptorOf(object), SHUT_RDWR);
  }
}

void releaseSafeHandles(vm::Thread& thread) {
  const SafeHandleView view(thread);
  const std::vector<gc::Handle> all = std::exchange(thread.runtime().extension<SafeHandles>().all, {});
  for (size_t index = all.size(); index-- > 0;) {
    const vm::Root object(thread, gc::HandleTable::get(all[index]));
    if (!view.isOpenAndOwned(object)) continue;
    view.stateOf(object) |= kClosedState;
    if (view.isSocket(object)) {
      close(view.descriptorOf(object));  // its own way takes locks, and completes operations on the thread pool
    } else {
      callReleaseHandle(thread, object);
    }
  }
}

}  // namespace cilbridge::embedding
