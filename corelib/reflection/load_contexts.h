#pragma once

#include <atomic>
#include <string_view>

#include "corelib/entry_points.h"
#include "gc/handles.h"
#include "runtime/types/type_system.h"
#include "runtime/vm/thread.h"

namespace cilbridge::corelib {

// What System.Runtime.Loader knows of a load context.
struct ManagedSide {
  std::atomic<gc::Handle> handle{};  // to its AssemblyLoadContext; null until there is one
  gc::Handle hold = nullptr;         // keeps a collectible context until it is told to unload
  // A dynamic assembly has a context to itself, as no name binds to it. It appears to belong to this one.
  types::LoadContext* hostOfDynamicAssembly = nullptr;
};

ManagedSide& managedSideOf(vm::Thread& thread, types::LoadContext& context);

types::LoadContext& contextOfMirror(gc::Object* assemblyLoadContext);

bool isDynamicAssembly(vm::Thread& thread, types::Assembly& assembly);

void addHostPolicy(EntryPoints& table);

// Raises AppDomain's "AssemblyResolve" or "ResourceResolve". Null if no handler supplies an assembly.
types::Assembly* raiseResolveEvent(vm::Thread& thread, std::string_view event, types::Assembly* requester,
                                   std::string_view name);

}  // namespace cilbridge::corelib
