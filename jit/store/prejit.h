#pragma once

#include <functional>
#include <string>
#include <vector>

namespace cilbridge::types {
class Assembly;
}

namespace cilbridge::vm {
class Thread;
}

namespace cilbridge::jit {

// Hears of each method. The total grows as callees are found.
using Progress = std::function<void(size_t done, size_t total)>;

// Compiles the methods of an application and of its libraries, and what they call, and runs none of them. Returns how
// many did not compile, which a run would report when it called them.
size_t compileAhead(vm::Thread& thread, types::Assembly& application, const Progress& progress);

// Writes the application's file and the framework's. Returns a line about each.
std::vector<std::string> saveStoredCode(vm::Thread& thread);

}  // namespace cilbridge::jit
