#pragma once

namespace cilbridge::types {
class Method;
}

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::ffi {

// Gives the runtime its P/Invoke stubs and its vm::NativeCaller.
void install(vm::Runtime& runtime);

// Whether it is a P/Invoke, other than those by which CoreLib calls the runtime.
bool importsFromLibrary(vm::Thread& thread, types::Method& method);

// Checks an import's signature and binds it, without calling it. Any other method is left alone.
void prelink(vm::Thread& thread, types::Method& method);

}  // namespace cilbridge::ffi
