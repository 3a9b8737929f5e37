#include "runtime/vm/metadata_state.h"

#include "runtime/vm/runtime_state.h"

namespace cilbridge::vm {
namespace {

types::LoadContext& ownerContext(types::Assembly& assembly) { return assembly.loadContext(); }
types::LoadContext& ownerContext(types::Module& module) { return module.assembly().loadContext(); }
types::LoadContext& ownerContext(types::Type& type) { return type.loadContext(); }
types::LoadContext& ownerContext(types::Method& method) { return method.loadContext(); }
types::LoadContext& ownerContext(types::Field& field) { return field.owner().loadContext(); }

template <class State, class Owner>
State& findOrMakeState(Thread& thread, Owner& owner) {
  if (void* state = owner.vmState.load(std::memory_order_acquire)) return *static_cast<State*>(state);
  ContextState& context = stateOf(thread, ownerContext(owner));
  const std::lock_guard lock(context.mutex);
  if (owner.vmState.load(std::memory_order_relaxed) == nullptr) {
    owner.vmState.store(context.arena.make<State>(), std::memory_order_release);
  }
  return *static_cast<State*>(owner.vmState.load(std::memory_order_relaxed));
}

}  // namespace

ContextState& stateOf(Thread& thread, types::LoadContext& context) {
  if (void* state = context.vmState.load(std::memory_order_acquire)) return *static_cast<ContextState*>(state);
  RuntimeState& shared = thread.shared();
  const std::lock_guard lock(shared.contextsMutex);
  if (context.vmState.load(std::memory_order_relaxed) == nullptr) {
    context.vmState.store(shared.contexts.emplace_back(std::make_unique<ContextState>()).get());
  }
  return *static_cast<ContextState*>(context.vmState.load(std::memory_order_relaxed));
}

AssemblyState& stateOf(Thread& thread, types::Assembly& assembly) {
  return findOrMakeState<AssemblyState>(thread, assembly);
}
ModuleState& stateOf(Thread& thread, types::Module& module) { return findOrMakeState<ModuleState>(thread, module); }
TypeState& stateOf(Thread& thread, types::Type& type) { return findOrMakeState<TypeState>(thread, type); }
MethodState& stateOf(Thread& thread, types::Method& method) { return findOrMakeState<MethodState>(thread, method); }
FieldState& stateOf(Thread& thread, types::Field& field) { return findOrMakeState<FieldState>(thread, field); }

Extensions& extensionsOf(Thread& thread, types::Type& type) { return stateOf(thread, type).extensions; }
Extensions& extensionsOf(Thread& thread, types::Method& method) { return stateOf(thread, method).extensions; }
Extensions& extensionsOf(Thread& thread, types::Module& module) { return stateOf(thread, module).extensions; }
Extensions& extensionsOf(Thread& thread, types::Assembly& assembly) { return stateOf(thread, assembly).extensions; }
Extensions& extensionsOf(Thread& thread, types::LoadContext& context) { return stateOf(thread, context).extensions; }

void* allocateIn(Thread& thread, types::LoadContext& context, size_t size, size_t alignment) {
  ContextState& state = stateOf(thread, context);
  const std::lock_guard lock(state.mutex);
  return state.arena.allocate(size, alignment);
}

}  // namespace cilbridge::vm
