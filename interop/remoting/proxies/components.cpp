// The bodies of Cilbridge.ComponentNative's methods.

#include "interop/remoting/proxies/components.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/retention.h"

namespace cilbridge::remoting {
namespace {

void nativeResolveAsComponent(vm::Thread& /*thread*/, gc::Object* mainAssembly, gc::Object* path) {
  vm::assemblyOfMirror(mainAssembly).loadContext().resolveAsComponent(vm::StringView(path).utf8());
}

gc::Object* nativeDescribePathTo(vm::Thread& thread, void* weakHandle) {
  const std::optional<std::string> path = vm::describePathTo(thread, static_cast<gc::Handle>(weakHandle));
  return path ? vm::makeString(thread, *path) : nullptr;
}

// Standard input is a pipe to which the host never writes. When the host's end closes, for whatever reason, the kernel
// kills this process and all that it started. That takes no help from a process that may be stuck or stopped.
// PR_SET_PDEATHSIG would fire as soon as the one thread of the host that started this process had ended.
void nativeDieWithHost(vm::Thread& /*thread*/) {
  const int lifeline = dup(STDIN_FILENO);  // inherited, so that the request lasts as long as any of them does
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  const bool isTied = lifeline >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && close(nothing) == 0 && setsid() >= 0 &&
                      fcntl(lifeline, F_SETOWN, -getpid()) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0 &&
                      fcntl(lifeline, F_SETFL, O_ASYNC) == 0;
  if (!isTied) {
    fail(ErrorKind::NotSupported, "Cannot tie this process to its host: {}.", std::generic_category().message(errno));
  }
  pollfd alreadyClosed{.fd = lifeline, .events = POLLIN};
  if (poll(&alreadyClosed, 1, 0) > 0) raise(SIGKILL);
}

class ComponentBodies final : public vm::BodyProvider {
 public:
  explicit ComponentBodies(bool isVerifying) : isVerifying_(isVerifying) {}

  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.owner().name() != "ComponentNative" || method.module()->assembly().name().name != "Cilbridge") {
      return nullptr;
    }
    vm::IlBuilder il(thread);
    il.loadArguments(0, method.signature().parameters.size());
    if (method.name() == "ResolveAsComponent") {
      il.callRuntime<nativeResolveAsComponent>();
    } else if (method.name() == "DescribePathTo") {
      il.callRuntime<nativeDescribePathTo>();
    } else if (method.name() == "IsVerifying") {
      il.loadInt32(isVerifying_ ? 1 : 0);
    } else if (method.name() == "DieWithHost") {
      il.callRuntime<nativeDieWithHost>();
    } else {
      return nullptr;
    }
    return il.emit(metadata::Opcode::Ret).finish();
  }

 private:
  bool isVerifying_;
};

}  // namespace

void installComponents(vm::Runtime& runtime, bool isVerifying) {
  runtime.addBodyProvider(std::make_unique<ComponentBodies>(isVerifying));
}

}  // namespace cilbridge::remoting
