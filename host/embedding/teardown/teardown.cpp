#include "host/embedding/teardown/teardown.h"

#include "corelib/corelib.h"
#include "host/embedding/teardown/blocking_calls.h"
#include "host/embedding/teardown/safe_handles.h"
#include "host/embedding/teardown/signals.h"
#include "interop/remoting/proxies/endpoints.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/shutdown.h"

namespace cilbridge::embedding {
namespace {

constexpr std::chrono::milliseconds kWakingInterval{20};
constexpr std::chrono::seconds kPatience{2};

// A thread may make one more socket before it reaches a safepoint, so the waking is repeated.
std::vector<std::string> endOtherThreads(vm::Thread& thread) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  do {
    shutDownSockets(thread);
    remoting::Endpoints::closeAll(thread);
    if (vm::awaitOtherThreads(thread, kWakingInterval)) return {};
  } while (std::chrono::steady_clock::now() < deadline);
  return vm::describeOtherThreads(thread);
}

}  // namespace

void prepareForTeardown(vm::Runtime& runtime) {
  Interposers interposers;
  addBlockingCalls(runtime, interposers);
  addSignalCalls(interposers);
  interpose(runtime, std::move(interposers));
  trackSafeHandles(runtime);
}

std::vector<std::string> tearDown(vm::Thread& thread) {
  if (!thread.runtime().isShuttingDown()) {
    corelib::raiseProcessExit(thread);
    stopSignals(thread);
  }
  vm::beginShutdown(thread);
  endBlockingCalls(thread.runtime());
  if (std::vector<std::string> stuck = endOtherThreads(thread); !stuck.empty()) return stuck;
  releaseSafeHandles(thread);
  return endOtherThreads(thread);  // those that the releasing started
}

}  // namespace cilbridge::embedding
