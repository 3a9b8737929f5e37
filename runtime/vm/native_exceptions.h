#pragma once

// Exceptions where managed and native frames meet.

namespace cilbridge::vm {

class Root;
class Runtime;
class Thread;

// From now on, a C++ exception that reaches one of this runtime's managed frames becomes a managed one there.
void catchNativeExceptions(Runtime& runtime);

// For an exception that a callback has not caught: returns if the import that led to the callback is marked
// [Cilbridge.MayUnwind], and otherwise reports it as unhandled.
void checkCallbackMayUnwind(Thread& thread, const Root& exception);

}  // namespace cilbridge::vm
