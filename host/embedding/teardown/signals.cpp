#include "host/embedding/teardown/signals.h"

#include <dlfcn.h>
#include <sys/wait.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <shared_mutex>

namespace cilbridge::embedding {
namespace {

// One runtime's callbacks. They are set while a signal may be on its way.
struct Listener {
  std::atomic<void (*)()> onTerminalChange;
  std::atomic<int32_t (*)(int32_t reapAll, int32_t configureConsole)> onChildExit;
  std::atomic<void (*)()> onDelayedConsoleChange;
  std::atomic<int32_t (*)(int32_t code, int32_t signal)> onSignal;

  // Under Dispatcher::mutex.
  bool isStopped = false;
  std::set<int32_t> enabledSignals;
  void (*disableSignal)(int32_t) = nullptr;
  std::set<pid_t> children;
};

struct Dispatcher {
  // It is never destroyed: the signal thread outlives the static destructors.
  static Dispatcher& ofProcess() {
    static auto* const dispatcher = new Dispatcher;
    return *dispatcher;
  }

  // These three are called under the mutex.
  void enlist(Listener& listener) {
    if (!listener.isStopped) listeners.insert(&listener);
  }
  bool isEnabled(int32_t code) const {
    return std::ranges::any_of(listeners, [&](const Listener* each) { return each->enabledSignals.contains(code); });
  }
  void reapOrphans() {
    std::erase_if(orphans, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
  }

  std::shared_mutex calling;  // shared while callbacks run; they take the other mutex themselves
  std::mutex mutex;
  std::set<Listener*> listeners;
  std::set<pid_t> orphans;  // the children of runtimes that are gone
};

// Nonzero if any callback's result is.
template <auto member, class... Arguments>
int32_t broadcast(Arguments... arguments) {
  Dispatcher& dispatcher = Dispatcher::ofProcess();
  const std::shared_lock calling(dispatcher.calling);
  std::unique_lock lock(dispatcher.mutex);
  dispatcher.reapOrphans();
  const std::set<Listener*> listeners = dispatcher.listeners;
  lock.unlock();

  int32_t result = 0;
  for (Listener* listener : listeners) {
    const auto callback = (listener->*member).load();
    if (callback == nullptr) continue;
    if constexpr (sizeof...(Arguments) == 0) {
      callback();
    } else {
      result |= callback(arguments...);
    }
  }
  return result;
}

template <auto member>
void notifyAll() {
  broadcast<member>();
}

template <auto member, auto dispatch>
void registerCallback(decltype(dispatch) callback) {
  auto& listener = ofCallingRuntime<Listener>();
  listener.*member = callback;
  {
    const std::scoped_lock lock(Dispatcher::ofProcess().mutex);
    Dispatcher::ofProcess().enlist(listener);
  }
  original<registerCallback<member, dispatch>>()(dispatch);
}

int32_t enableSignal(int32_t code) {
  const auto enable = original<enableSignal>();
  auto& listener = ofCallingRuntime<Listener>();
  void* disable = dlsym(libraryOf(reinterpret_cast<const void*>(enable)), "SystemNative_DisablePosixSignalHandling");
  const std::scoped_lock lock(Dispatcher::ofProcess().mutex);
  if (listener.isStopped) return 1;
  listener.disableSignal = reinterpret_cast<void (*)(int32_t)>(disable);
  const int32_t isEnabled = enable(code);
  if (isEnabled != 0) listener.enabledSignals.insert(code);
  return isEnabled;
}

void disableSignal(int32_t code) {
  const std::scoped_lock lock(Dispatcher::ofProcess().mutex);
  ofCallingRuntime<Listener>().enabledSignals.erase(code);
  if (!Dispatcher::ofProcess().isEnabled(code)) original<disableSignal>()(code);
}

int32_t startChild(const char* file, char** arguments, char** environment, const char* folder, int32_t pipesInput,
                   int32_t pipesOutput, int32_t pipesErrors, int32_t setsUser, uint32_t user, uint32_t group,
                   uint32_t* groups, int32_t groupCount, pid_t* child, int* input, int* output, int* errors) {
  const int32_t result =
      original<startChild>()(file, arguments, environment, folder, pipesInput, pipesOutput, pipesErrors, setsUser, user,
                             group, groups, groupCount, child, input, output, errors);
  if (result != 0) return result;
  auto& listener = ofCallingRuntime<Listener>();
  const std::scoped_lock lock(Dispatcher::ofProcess().mutex);
  (listener.isStopped ? Dispatcher::ofProcess().orphans : listener.children).insert(*child);
  return result;
}

int32_t reapChild(pid_t child, int32_t* exitCode) {
  const std::scoped_lock lock(Dispatcher::ofProcess().mutex);
  auto& listener = ofCallingRuntime<Listener>();
  if (listener.isStopped) return 0;  // it is an orphan now, and may be gone
  const pid_t reaped = original<reapChild>()(child, exitCode);
  listener.children.erase(reaped);
  return reaped;
}

}  // namespace

void addSignalCalls(Interposers& interposers) {
  interposers.add<registerCallback<&Listener::onTerminalChange, &notifyAll<&Listener::onTerminalChange>>>(
      "SystemNative_SetTerminalInvalidationHandler");
  interposers.add<registerCallback<&Listener::onDelayedConsoleChange, &notifyAll<&Listener::onDelayedConsoleChange>>>(
      "SystemNative_SetDelayedSigChildConsoleConfigurationHandler");
  interposers.add<registerCallback<&Listener::onChildExit, &broadcast<&Listener::onChildExit, int32_t, int32_t>>>(
      "SystemNative_RegisterForSigChld");
  interposers.add<registerCallback<&Listener::onSignal, &broadcast<&Listener::onSignal, int32_t, int32_t>>>(
      "SystemNative_SetPosixSignalHandler");
  interposers.add<enableSignal>("SystemNative_EnablePosixSignalHandling");
  interposers.add<disableSignal>("SystemNative_DisablePosixSignalHandling");
  interposers.add<startChild>("SystemNative_ForkAndExecProcess");
  interposers.add<reapChild>("SystemNative_WaitPidExitedNoHang");
}

void stopSignals(vm::Thread& thread) {
  auto& listener = thread.runtime().extension<Listener>();
  Dispatcher& dispatcher = Dispatcher::ofProcess();
  const vm::NativeScope native(thread);
  const std::scoped_lock calling(dispatcher.calling);
  const std::scoped_lock lock(dispatcher.mutex);
  listener.isStopped = true;
  dispatcher.listeners.erase(&listener);
  for (const int32_t code : std::exchange(listener.enabledSignals, {})) {
    if (!dispatcher.isEnabled(code)) listener.disableSignal(code);
  }
  dispatcher.orphans.merge(listener.children);
  dispatcher.reapOrphans();
}

}  // namespace cilbridge::embedding
