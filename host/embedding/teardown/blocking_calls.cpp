#include "host/embedding/teardown/blocking_calls.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "interop/ffi/loading/deferred_icu.h"

namespace cilbridge::embedding {
namespace {

constexpr int32_t kSuccess = 0;  // Interop.Error.SUCCESS
constexpr std::string_view kGetSortHandle = "GlobalizationNative_GetSortHandle";

// CoreLib's LowLevelMonitor. A thread may end while it holds one, so it cannot be a plain mutex.
struct Monitor {
  std::mutex mutex;
  std::condition_variable changed;
  bool isHeld = false;
  uint64_t signals = 0;
};

struct BlockingCalls {
  BlockingCalls() {
    if (ending < 0) throw std::system_error(errno, std::generic_category(), "cannot make an eventfd");
  }
  BlockingCalls(const BlockingCalls&) = delete;
  BlockingCalls& operator=(const BlockingCalls&) = delete;
  ~BlockingCalls() {
    close(ending);
    for (const int port : ports) close(port);
    for (const auto& [resource, release] : leftovers) release(resource);
  }

  void releaseAtEnd(void* resource, void (*release)(void*)) {
    const std::scoped_lock lock(mutex);
    leftovers.emplace(resource, release);
  }
  void forget(void* resource) {
    const std::scoped_lock lock(mutex);
    leftovers.erase(resource);
  }

  const int ending = eventfd(0, EFD_CLOEXEC);  // readable once the runtime ends
  std::atomic<bool> isEnding = false;

  std::mutex mutex;
  std::vector<int> ports;
  std::unordered_map<Monitor*, std::unique_ptr<Monitor>> monitors;
  std::unordered_map<void*, void (*)(void*)> leftovers;
};

// False if the runtime ends first.
bool awaitDescriptor(int descriptor, short events) {
  std::array<pollfd, 2> watched = {{{descriptor, events}, {ofCallingRuntime<BlockingCalls>().ending, POLLIN}}};
  if (descriptor < 0 || poll(watched.data(), 1, 0) > 0 || (fcntl(descriptor, F_GETFL) & O_NONBLOCK) != 0) return true;
  while (poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) {
  }
  if (watched[1].revents == 0) return true;
  errno = ECANCELED;
  return false;
}

int32_t readDescriptor(intptr_t descriptor, void* buffer, int32_t size) {
  if (size != 0 && !awaitDescriptor(static_cast<int>(descriptor), POLLIN)) return -1;
  return original<readDescriptor>()(descriptor, buffer, size);
}

int32_t readStandardInput(void* buffer, int32_t size) {
  return awaitDescriptor(STDIN_FILENO, POLLIN) ? original<readStandardInput>()(buffer, size) : -1;
}

bool isPipe(intptr_t descriptor) {
  struct stat status {};
  return fstat(static_cast<int>(descriptor), &status) == 0 && S_ISFIFO(status.st_mode);
}

// A pipe that is ready promises room for PIPE_BUF bytes only. Callers go on after a short write.
int32_t writeDescriptor(intptr_t descriptor, const void* buffer, int32_t size) {
  if (size != 0 && !awaitDescriptor(static_cast<int>(descriptor), POLLOUT)) return -1;
  return original<writeDescriptor>()(descriptor, buffer, size > PIPE_BUF && isPipe(descriptor) ? PIPE_BUF : size);
}

int32_t createEventPort(intptr_t* port) {
  const int32_t error = original<createEventPort>()(port);
  auto& calls = ofCallingRuntime<BlockingCalls>();
  const std::scoped_lock lock(calls.mutex);
  if (error == kSuccess) calls.ports.push_back(static_cast<int>(*port));
  return error;
}

int32_t closeEventPort(intptr_t port) {
  auto& calls = ofCallingRuntime<BlockingCalls>();
  const std::scoped_lock lock(calls.mutex);
  std::erase(calls.ports, port);
  return original<closeEventPort>()(port);
}

int32_t waitForSocketEvents(intptr_t port, void* buffer, int32_t* count) {
  auto& calls = ofCallingRuntime<BlockingCalls>();
  const int32_t error = calls.isEnding ? kSuccess : original<waitForSocketEvents>()(port, buffer, count);
  if (calls.isEnding) *count = 0;  // one of the events is `ending`, which is no socket's
  return error;
}

int32_t createEventBuffer(int32_t count, void** buffer) {
  const int32_t error = original<createEventBuffer>()(count, buffer);
  if (error == kSuccess) ofCallingRuntime<BlockingCalls>().releaseAtEnd(*buffer, std::free);
  return error;
}

int32_t freeEventBuffer(void* buffer) {
  ofCallingRuntime<BlockingCalls>().forget(buffer);
  return original<freeEventBuffer>()(buffer);
}

void closeSortHandle(void* handle) {
  ofCallingRuntime<BlockingCalls>().forget(handle);
  original<closeSortHandle>()(handle);
}

// CoreLib keeps one for each culture that it has compared text in.
int32_t getSortHandle(const char* locale, void** handle) {
  const auto get = original<getSortHandle>();
  void* library = libraryOf(reinterpret_cast<const void*>(get));
  ofCallingRuntime<ffi::DeferredIcu>().loadIfNeededBy(kGetSortHandle, library);  // as binding the import would
  const int32_t error = get(locale, handle);
  if (error != kSuccess) return error;
  void* release = dlsym(library, "GlobalizationNative_CloseSortHandle");
  ofCallingRuntime<BlockingCalls>().releaseAtEnd(*handle, reinterpret_cast<void (*)(void*)>(release));
  return error;
}

Monitor* createMonitor() {
  auto& calls = ofCallingRuntime<BlockingCalls>();
  auto monitor = std::make_unique<Monitor>();
  const std::scoped_lock lock(calls.mutex);
  return calls.monitors.emplace(monitor.get(), std::move(monitor)).first->first;
}

void destroyMonitor(Monitor* monitor) {
  auto& calls = ofCallingRuntime<BlockingCalls>();
  const std::scoped_lock lock(calls.mutex);
  calls.monitors.erase(monitor);
}

void acquireMonitor(Monitor* monitor) {
  const auto& calls = ofCallingRuntime<BlockingCalls>();
  std::unique_lock lock(monitor->mutex);
  monitor->changed.wait(lock, [&] { return !monitor->isHeld || calls.isEnding; });
  monitor->isHeld = true;
}

template <bool signals>
void releaseMonitor(Monitor* monitor) {
  const std::scoped_lock lock(monitor->mutex);
  monitor->isHeld = false;
  monitor->signals += signals ? 1 : 0;
  monitor->changed.notify_all();
}

void waitOnMonitor(Monitor* monitor) {
  const auto& calls = ofCallingRuntime<BlockingCalls>();
  std::unique_lock lock(monitor->mutex);
  monitor->isHeld = false;
  monitor->changed.notify_all();
  const uint64_t seen = monitor->signals;
  monitor->changed.wait(lock, [&] { return (monitor->signals != seen && !monitor->isHeld) || calls.isEnding; });
  monitor->isHeld = true;
}

}  // namespace

void addBlockingCalls(vm::Runtime& runtime, Interposers& interposers) {
  runtime.extension<BlockingCalls>();  // now, since it can fail
  interposers.add<readDescriptor>("SystemNative_Read");
  interposers.add<readStandardInput>("SystemNative_ReadStdin");
  interposers.add<writeDescriptor>("SystemNative_Write");
  interposers.add<createEventPort>("SystemNative_CreateSocketEventPort");
  interposers.add<closeEventPort>("SystemNative_CloseSocketEventPort");
  interposers.add<waitForSocketEvents>("SystemNative_WaitForSocketEvents");
  interposers.add<createEventBuffer>("SystemNative_CreateSocketEventBuffer");
  interposers.add<freeEventBuffer>("SystemNative_FreeSocketEventBuffer");
  interposers.add<getSortHandle>(kGetSortHandle);
  interposers.add<closeSortHandle>("GlobalizationNative_CloseSortHandle");
  interposers.add<createMonitor>("SystemNative_LowLevelMonitor_Create");
  interposers.add<destroyMonitor>("SystemNative_LowLevelMonitor_Destroy");
  interposers.add<acquireMonitor>("SystemNative_LowLevelMonitor_Acquire");
  interposers.add<releaseMonitor<false>>("SystemNative_LowLevelMonitor_Release");
  interposers.add<releaseMonitor<true>>("SystemNative_LowLevelMonitor_Signal_Release");
  interposers.add<waitOnMonitor>("SystemNative_LowLevelMonitor_Wait");
}

void endBlockingCalls(vm::Runtime& runtime) {
  auto& calls = runtime.extension<BlockingCalls>();
  calls.isEnding = true;
  eventfd_write(calls.ending, 1);
  const std::scoped_lock lock(calls.mutex);
  for (const int port : calls.ports) {
    epoll_event readable{.events = EPOLLIN};
    epoll_ctl(port, EPOLL_CTL_ADD, calls.ending, &readable);
  }
  for (const auto& entry : calls.monitors) {
    const std::scoped_lock waiters(entry.first->mutex);
    entry.first->changed.notify_all();
  }
}

}  // namespace cilbridge::embedding
