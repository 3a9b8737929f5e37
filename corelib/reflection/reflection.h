#pragma once

#include <memory>

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::vm {
class BodyProvider;
class Runtime;
}  // namespace cilbridge::vm

namespace cilbridge::corelib {

class EntryPoints;

// Binds the FCalls and QCalls behind System.Reflection, Type, Activator, Delegate, Enum and AssemblyLoadContext.
void addReflection(EntryPoints& entryPoints);

// Supplies the bodies of [UnsafeAccessor] methods.
std::unique_ptr<vm::BodyProvider> makeUnsafeAccessorProvider();

// Lets AssemblyLoadContext's managed callbacks take part in binding. Call it once, before any managed code runs.
void installLoaderHooks(vm::Runtime& runtime);

// What Assembly.GetEntryAssembly returns. It is null until this is called.
void setEntryAssembly(vm::Runtime& runtime, types::Assembly& assembly);

}  // namespace cilbridge::corelib
