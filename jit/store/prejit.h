#pragma once

#include <string>
#include <vector>

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::vm {
class Thread;
}

namespace cilbridge::jit {

// Compiles the methods of an application and of its libraries, and what they call, and runs none of them. Returns how
// many did not compile, which a run would report when it called them.
size_t compileAhead(vm::Thread& thread, types::Assembly& application);

// Writes the application's file and the framework's. Returns a line about each.
std::vector<std::string> saveStoredCode(vm::Thread& thread);

}  // namespace cilbridge::jit
