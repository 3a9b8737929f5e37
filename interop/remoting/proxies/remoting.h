#pragma once

#include <string>

#include "interop/remoting/rpc/address.h"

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

struct ServeOptions {
  std::string typeName;
  std::string address;  // a socket that systemd has passed takes its place, and then it only says whether to use TLS
  rpc::Credentials credentials{};
  bool logsCalls = false;
};

// Constructs the type, prints one line when it accepts calls, serves until SIGTERM or SIGINT, lets running calls finish
// and removes its socket. Returns the exit status. Throws Error for a type or an address that cannot be served.
int serve(vm::Thread& thread, types::Assembly& library, const ServeOptions& options);

struct Description;

// What `serve` would offer, or what an interface declares. Runs none of the library's code. Throws Error.
Description describe(vm::Runtime& runtime, types::Assembly& library, const std::string& typeName);

}  // namespace cilbridge::remoting
