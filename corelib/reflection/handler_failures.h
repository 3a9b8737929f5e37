#pragma once

#include "metadata/assembly_name.h"
#include "runtime/vm/exceptions.h"

namespace cilbridge::corelib {

// For an exception from a program's code that was asked for an assembly. Whoever needed the assembly expects one of the
// loader's exceptions, so this throws one, with the other inside it.
[[noreturn]] void throwAsLoadFailure(vm::Thread& thread, const metadata::AssemblyName& wanted,
                                     const vm::ManagedException& failure);

}  // namespace cilbridge::corelib
