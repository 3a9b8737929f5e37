#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/vm/stack_trace.h"
#include "runtime/vm/thread_context.h"

namespace cilbridge::gc {
struct Object;
}

namespace cilbridge::vm {

class Thread;

// A managed exception on its way through C++. It keeps the object alive, and must not outlive the runtime.
class ManagedException : public std::exception {
 public:
  ManagedException(Thread& thread, gc::Object* exception);

  gc::Object* object() const;                  // in managed mode
  const char* what() const noexcept override;  // "Ns.Type: message"

 private:
  struct Held;
  std::shared_ptr<Held> held_;
};

// An exception of a CoreLib type, through its constructor for (message, inner exception) or else for (message). With no
// message, through its default constructor.
gc::Object* makeException(Thread& thread, std::string_view nameSpace, std::string_view name,
                          std::string_view message = {});
gc::Object* makeFault(Thread& thread, Fault fault);
gc::Object* makeInvalidCast(Thread& thread, types::Type& source, types::Type& target);

// The managed counterpart of a C++ exception. An Error becomes the type that its kind names, std::bad_alloc an
// OutOfMemoryException, and anything else an SEHException. If making it throws, the result is what was thrown.
// ShutdownRequested has no counterpart, and is thrown again.
gc::Object* toManagedException(Thread& thread, const std::exception& exception);

// These throw ManagedException.
[[noreturn]] void throwManaged(Thread& thread, gc::Object* exception);
[[noreturn]] void throwManaged(Thread& thread, std::string_view nameSpace, std::string_view name,
                               std::string_view message = {});
// For System.ArgumentException and the types in that namespace that derive from it.
[[noreturn]] void throwArgument(Thread& thread, std::string_view name, std::string_view parameter,
                                std::string_view message = {});
[[noreturn]] void throwFault(Thread& thread, Fault fault);
[[noreturn]] void throwInvalidCast(Thread& thread, types::Type& source, types::Type& target);

// Raises AppDomain.UnhandledException, prints the exception and aborts the process.
[[noreturn]] void reportUnhandled(Thread& thread, gc::Object* exception);

// The frames that an exception has passed, innermost first, as its opaque _stackTrace records them.
std::vector<StackFrame> recordedTraceOf(Thread& thread, gc::Object* exception);
// A value for _stackTrace that later throws leave unchanged, so any number of exceptions may share it. May be null.
gc::Object* freezeTrace(Thread& thread, gc::Object* exception);
// The thread's next throw adds to the exception's trace instead of starting afresh.
void prepareForForeignRaise(Thread& thread);
uint64_t thrownExceptionCount(Thread& thread);  // in the whole runtime

}  // namespace cilbridge::vm
