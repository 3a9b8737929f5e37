#pragma once

// The managed objects that stand for metadata. Each is made once, and never moves. The native handles inside them are
// Type::handle() and plain Assembly*, Module*, Method* and Field* pointers. See also runtimeTypeOf and entryOf.

#include "runtime/types/module.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {

gc::Object* runtimeAssemblyOf(Thread& thread, types::Assembly& assembly);
gc::Object* runtimeModuleOf(Thread& thread, types::Module& module);
gc::Object* methodHandleObjectOf(Thread& thread, types::Method& method);  // a RuntimeMethodInfoStub
gc::Object* fieldHandleObjectOf(Thread& thread, types::Field& field);     // a RuntimeFieldInfoStub

// None takes null.
types::Type& typeOfMirror(Thread& thread, gc::Object* runtimeType);
types::Assembly& assemblyOfMirror(gc::Object* runtimeAssembly);
types::Module& moduleOfMirror(gc::Object* runtimeModule);
types::Method& methodOfMirror(gc::Object* methodInfo);  // any IRuntimeMethodInfo
types::Field& fieldOfMirror(gc::Object* fieldInfo);     // any IRuntimeFieldInfo

// The inverse of entryOf and boxedEntryOf. Null for any other address.
types::Method* methodOfEntry(Thread& thread, const void* entry);

// Compiles the method now, if it has not been.
void prepareMethod(Thread& thread, types::Method& method);

}  // namespace cilbridge::vm
