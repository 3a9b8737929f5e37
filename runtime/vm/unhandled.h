#pragma once

// Exceptions that end the process. See also reportUnhandled.

#include <string>

#include "runtime/vm/roots.h"

namespace cilbridge::vm {

// Its ToString or, if that fails, its type, its message and its frames.
std::string describeException(Thread& thread, const Root& exception);

// Raises AppDomain.UnhandledException and prints the exception. Ending the process is left to the caller.
void announceUnhandled(Thread& thread, const Root& exception);

}  // namespace cilbridge::vm
