#include "runtime/vm/mirrors.h"

#include "runtime/vm/lifetimes.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"
#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

// The field through which a mirror keeps a collectible context alive.
constexpr std::string_view kKeepAlive = "m_keepalive";
constexpr std::string_view kThroughAssembly;

// Threads that race each make a mirror, and all but the winner's become garbage. `fill` must not collect.
template <class Stored, class Fill>
gc::Object* findOrMakeMirror(Thread& thread, std::atomic<Stored*>& slot, types::LoadContext& context,
                             std::string_view nameSpace, std::string_view name, std::string_view anchorField,
                             Fill fill) {
  if (Stored* known = slot.load(std::memory_order_acquire)) return static_cast<gc::Object*>(known);
  gc::Object* made = allocateObject(thread, thread.types().coreType(nameSpace, name), gc::Placement::Pinned);
  fill(made);
  if (context.isCollectible() && !anchorField.empty()) setReference(thread, made, anchorField, anchorOf(context));
  auto* winner = static_cast<gc::Object*>(publishOnce<Stored>(slot, made));
  if (winner == made) keepAlive(thread, context, made);
  return winner;
}

}  // namespace

gc::Object* runtimeTypeOf(Thread& thread, types::Type& type) {
  if (void* known = type.runtimeType.load(std::memory_order_acquire)) return static_cast<gc::Object*>(known);
  const uintptr_t handle = type.handle();
  gc::Object* mirror = findOrMakeMirror(
      thread, type.runtimeType, type.loadContext(), "System", "RuntimeType", kKeepAlive,
      [&](gc::Object* made) { fieldOf<uintptr_t>(made, thread.shared().core.runtimeTypeHandle) = handle; });
  if (type.auxiliary != nullptr) type.auxiliary->runtimeType.store(mirror, std::memory_order_release);
  return mirror;
}

gc::Object* runtimeAssemblyOf(Thread& thread, types::Assembly& assembly) {
  return findOrMakeMirror(thread, stateOf(thread, assembly).mirror, assembly.loadContext(), "System.Reflection",
                          "RuntimeAssembly", "m_syncRoot",
                          [&](gc::Object* made) { fieldOf<types::Assembly*>(made, "m_assembly") = &assembly; });
}

gc::Object* runtimeModuleOf(Thread& thread, types::Module& module) {
  gc::Object* assembly = runtimeAssemblyOf(thread, module.assembly());
  return findOrMakeMirror(thread, stateOf(thread, module).mirror, module.assembly().loadContext(), "System.Reflection",
                          "RuntimeModule", kThroughAssembly, [&](gc::Object* made) {
                            fieldOf<types::Module*>(made, "m_pData") = &module;
                            setReference(thread, made, "m_runtimeAssembly", assembly);
                          });
}

gc::Object* methodHandleObjectOf(Thread& thread, types::Method& method) {
  return findOrMakeMirror(thread, stateOf(thread, method).handleObject, method.loadContext(), "System",
                          "RuntimeMethodInfoStub", kKeepAlive,
                          [&](gc::Object* made) { fieldOf<types::Method*>(made, "m_value") = &method; });
}

gc::Object* fieldHandleObjectOf(Thread& thread, types::Field& field) {
  return findOrMakeMirror(thread, stateOf(thread, field).handleObject, field.owner().loadContext(), "System",
                          "RuntimeFieldInfoStub", kKeepAlive,
                          [&](gc::Object* made) { fieldOf<types::Field*>(made, "m_fieldHandle") = &field; });
}

types::Type& typeOfMirror(Thread& thread, gc::Object* runtimeType) {
  return *types::Type::fromHandle(fieldOf<uintptr_t>(runtimeType, thread.shared().core.runtimeTypeHandle));
}

types::Assembly& assemblyOfMirror(gc::Object* runtimeAssembly) {
  return *fieldOf<types::Assembly*>(runtimeAssembly, "m_assembly");
}

types::Module& moduleOfMirror(gc::Object* runtimeModule) { return *fieldOf<types::Module*>(runtimeModule, "m_pData"); }

types::Method& methodOfMirror(gc::Object* methodInfo) {
  const bool isStub = typeOf(methodInfo).name() == "RuntimeMethodInfoStub";
  return *fieldOf<types::Method*>(methodInfo, isStub ? "m_value" : "m_handle");
}

types::Field& fieldOfMirror(gc::Object* fieldInfo) { return *fieldOf<types::Field*>(fieldInfo, "m_fieldHandle"); }

}  // namespace cilbridge::vm
