#include "runtime/vm/unhandled.h"

#include <cstdio>
#include <cstdlib>

#include "runtime/vm/calls.h"
#include "runtime/vm/core_members.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::vm {
namespace {

void raiseUnhandledEvent(Thread& thread, const Root& exception) {
  try {
    call(thread, methodNamed(thread.types().coreType("System", "AppContext"), "OnUnhandledException", 1), exception);
  } catch (const std::exception&) {
    return;  // the process ends for the first exception, whatever a handler does
  }
}

}  // namespace

std::string describeException(Thread& thread, const Root& exception) {
  std::string summary = ManagedException(thread, exception).what();
  try {
    types::Method& toString = methodNamed(thread.types().core(types::CoreType::Object), "ToString", 0);
    types::Method& overriding = resolveVirtual(thread, exception, toString);
    auto* text = call<gc::Object*>(thread, overriding, exception);
    return text != nullptr ? StringView(text).utf8() : summary;
  } catch (const std::exception& failure) {
    for (const StackFrame& frame : recordedTraceOf(thread, exception)) {
      summary += "\n   at " + frame.method->displayName();
    }
    return summary + "\n   Its ToString() failed: " + failure.what();
  }
}

void announceUnhandled(Thread& thread, const Root& exception) {
  raiseUnhandledEvent(thread, exception);
  const std::string report = "Unhandled exception. " + describeException(thread, exception) + "\n";
  std::fwrite(report.data(), 1, report.size(), stderr);
}

void reportUnhandled(Thread& thread, gc::Object* exception) {
  announceUnhandled(thread, Root(thread, exception));
  std::abort();
}

}  // namespace cilbridge::vm
