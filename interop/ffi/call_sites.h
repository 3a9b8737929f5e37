#pragma once

// Stubs for calls whose signature is given where they are made. vm::NativeCaller describes them.

#include "runtime/types/method.h"
#include "runtime/vm/thread.h"

namespace cilbridge::ffi {

types::Method& variadicStubFor(vm::Thread& thread, types::Method& caller, types::Method& import,
                               const types::Signature& site);
types::Method* indirectStubFor(vm::Thread& thread, types::Method& caller, const types::Signature& site);

}  // namespace cilbridge::ffi
