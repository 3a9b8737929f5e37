#include "runtime/vm/shutdown.h"

#include <fmt/core.h>

#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/stack_trace.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

constexpr size_t kFramesOfStuckThread = 4;

std::string describeStoppedThread(Thread& thread, types::Field& nameField) {
  std::string text = fmt::format("thread {}", thread.nativeId());
  if (const gc::Handle managed = thread.state().managedObject) {
    gc::Object* name = getReference(gc::HandleTable::get(managed), nameField);
    if (name != nullptr) text += fmt::format(" \"{}\"", StringView(name).utf8());
  }
  text += " is in native code";
  for (const StackFrame& frame : captureStack(thread, kFramesOfStuckThread)) {
    text += fmt::format(", under {}", frame.method->displayName());
  }
  return text;
}

}  // namespace

bool isCallerInside(Runtime& runtime) {
  const Thread* thread = runtime.state().threads.findAttached();
  return thread != nullptr && (!thread->state().isForeign || thread->state().openScopes != 0);
}

void beginShutdown(Thread& caller) {
  const NativeScope native(caller);
  caller.shared().threads.beginShutdown();
}

bool awaitOtherThreads(Thread& caller, std::chrono::milliseconds patience) {
  const NativeScope native(caller);
  return caller.shared().threads.awaitOthers(caller, patience);
}

std::vector<std::string> describeOtherThreads(Thread& caller) {
  types::Field& nameField = fieldNamed(caller.types().coreType("System.Threading", "Thread"), "_name");
  std::vector<std::string> lines;
  const World::Stop stop(caller.shared().world, caller);
  for (Thread* thread : stop.threads()) {
    const bool isIdleGuest = thread->state().isForeign && thread->state().openScopes == 0;
    if (thread != &caller && !isIdleGuest) lines.push_back(describeStoppedThread(*thread, nameField));
  }
  return lines;
}

}  // namespace cilbridge::vm
