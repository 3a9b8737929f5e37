#pragma once

#include <string>

namespace cilbridge::vm {

// The name as C++ spells it, if it is the mangled name of a function or a type.
std::string demangled(const char* name);

// In a signal handler: prints the native frames from the interrupted instruction out to the first managed frame.
void printNativeFrames(const void* interrupted);

}  // namespace cilbridge::vm
