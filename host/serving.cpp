#include "host/serving.h"

#include <stdexcept>

#include "corelib/corelib.h"
#include "registry-free-resolver/resolver.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::host {
namespace {

types::Assembly& servedAssemblyOf(vm::Runtime& runtime) {
  return runtime.types().defaultContext().loadFile(runtime.resolver().applicationPath());
}

}  // namespace

int serve(Host& host, const remoting::ServeOptions& options) {
  const vm::RuntimeScope scope(host.runtime());
  vm::Thread& thread = scope.thread();
  thread.setBackground(false);
  try {
    corelib::start(thread);
    corelib::setCommandLine(thread, host.runtime().resolver().applicationPath(), {});
    const int status = remoting::serve(thread, servedAssemblyOf(host.runtime()), options);
    corelib::raiseProcessExit(thread);
    return status;
  } catch (const vm::ManagedException& exception) {
    throw std::runtime_error(exception.what());  // the original must not outlive the runtime
  }
}

remoting::Description describe(Host& host, const std::string& typeName) {
  return remoting::describe(host.runtime(), servedAssemblyOf(host.runtime()), typeName);
}

}  // namespace cilbridge::host
