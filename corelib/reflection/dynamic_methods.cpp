// DynamicMethod.

#include "corelib/reflection/dynamic_methods.h"

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "corelib/reflection/dynamic_body.h"
#include "corelib/reflection/subjects.h"
#include "corelib/reflection/support.h"
#include "gc/heap.h"
#include "runtime/vm/il_builder.h"

namespace cilbridge::corelib {
namespace {

using gc::Object;
using types::Method;

struct DynamicMethodState {
  gc::Handle resolver = nullptr;
  std::atomic<bool> isComplete{};  // it has its body, and so has all that it can call
};

struct DynamicMethodLock {
  std::mutex mutex;
};

DynamicMethodState* dynamicStateOf(Thread& thread, Method& method) {
  if (method.kind() != types::MethodKind::Synthetic) return nullptr;
  return vm::extensionsOf(thread, method).find<DynamicMethodState>();
}

// The runtime's own stubs count too: with no resolver, CoreLib takes them to have no MethodInfo.
bool isDynamicMethod(Thread& /*thread*/, Method* method) { return method->kind() == types::MethodKind::Synthetic; }

Object* getResolver(Thread& thread, Method* method) {
  const DynamicMethodState* state = dynamicStateOf(thread, *method);
  return state != nullptr ? gc::HandleTable::get(state->resolver) : nullptr;
}

// Each has a collectible context to itself, which keeps the resolver and, through that, the DynamicMethod.
void createDynamicMethod(Thread& thread, QCallModule module, const char* name, const uint8_t* signature, int32_t length,
                         ObjectHandleOnStack resolver, ObjectHandleOnStack result) {
  types::Type* given = readDynamicOwner(thread, resolver.get());
  types::Type& owner = given != nullptr ? *given : module.module->globalType();
  types::LoadContext& context = vm::makeCollectibleContext(thread, {});
  const vm::Root anchor(thread, vm::anchorOf(context));
  Method& method = context.makeSyntheticMethod(
      owner, name, readDynamicSignature(thread, resolver.get(), context, {signature, static_cast<size_t>(length)}));
  auto& state = vm::extensionsOf(thread, method).get<DynamicMethodState>();
  state.resolver = vm::makeHandleIn(thread, context, gc::HandleKind::Strong, resolver.get());
  // Its finalizer would come to destroy the method, with a handle that keeps nothing alive.
  thread.runtime().heap().suppressFinalizer(resolver.get());
  result.set(vm::methodHandleObjectOf(thread, method));
}

}  // namespace

void completeDynamicMethod(Thread& thread, Method& method) {
  // Reading runs managed code, so it takes no lock: threads that race each read, and the first attaches.
  std::unordered_map<Method*, std::unique_ptr<vm::IlSource>> bodies;
  for (std::vector<Method*> pending = {&method}; !pending.empty();) {
    Method& next = *pending.back();
    pending.pop_back();
    const DynamicMethodState* state = dynamicStateOf(thread, next);
    if (state == nullptr || state->isComplete || bodies.contains(&next)) continue;
    DynamicBody body = readDynamicBody(thread, getResolver(thread, &next), next.loadContext());
    bodies[&next] = std::move(body.source);
    pending.insert(pending.end(), body.callees.begin(), body.callees.end());
  }
  if (bodies.empty()) return;

  const std::lock_guard lock(thread.runtime().extension<DynamicMethodLock>().mutex);
  for (auto& [each, source] : bodies) {
    if (!dynamicStateOf(thread, *each)->isComplete) vm::attachBody(thread, *each, std::move(source), each);
  }
  for (const auto& [each, source] : bodies) dynamicStateOf(thread, *each)->isComplete = true;
}

void addDynamicMethods(EntryPoints& table) {
  table.fcall("System.RuntimeMethodHandle::IsDynamicMethod", vm::guarded<&isDynamicMethod>);
  table.fcall("System.RuntimeMethodHandle::GetResolver", vm::guarded<&getResolver>);
  table.qcall("ModuleHandle_GetDynamicMethod", vm::guarded<&createDynamicMethod>);
}

}  // namespace cilbridge::corelib
