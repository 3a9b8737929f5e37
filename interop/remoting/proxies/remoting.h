#pragma once

#include <string>

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::remoting {

// Binds the runtime's half of Cilbridge.dll. It starts no thread and loads nothing until a program uses that.
void install(vm::Runtime& runtime);

// Constructs the type, prints one line when it accepts calls, serves until SIGTERM or SIGINT, lets running calls finish
// and removes its socket. Returns the exit status. Throws Error for a type or an address that cannot be served.
int serve(vm::Thread& thread, types::Assembly& library, const std::string& typeName, const std::string& address);

}  // namespace cilbridge::remoting
