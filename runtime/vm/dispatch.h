#pragma once

// Virtual calls and type tests on an object. For one that implements IDynamicInterfaceCastable they may run its code.

#include "runtime/vm/compiler_interface.h"

namespace cilbridge::vm {

// The method that `callvirt declared` runs. The object is not null.
types::Method& resolveVirtual(Thread& thread, gc::Object* object, types::Method& declared);
// Its boxedEntryOf, remembered in the DispatchTable.
const void* resolveVirtualEntry(Thread& thread, gc::Object* object, types::Method& declared);

// As isinst: false for null, and a Nullable target stands for its value's type.
bool isInstanceOf(Thread& thread, gc::Object* object, types::Type& target);

}  // namespace cilbridge::vm
