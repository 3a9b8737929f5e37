#include "runtime/vm/thread_registry.h"

#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "metadata/error.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/faults.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime_state.h"
#include "runtime/vm/thread_state.h"

namespace cilbridge::vm {
namespace {

constexpr size_t kDefaultStackSize = size_t{8} << 20;
constexpr size_t kCompilerStackAllowance = size_t{256} << 10;  // methods are compiled on the stack that calls them
constexpr size_t kStackGuardSize = size_t{64} << 10;
constexpr std::chrono::milliseconds kPatienceWithEndingThreads{500};
constexpr std::chrono::milliseconds kPatienceWithNativeCode{20};  // such a thread is most often blocked for good
constexpr std::chrono::milliseconds kShutdownPollInterval{1};

bool spawnDetached(size_t stackSize, void* (*run)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setguardsize(&attributes, kStackGuardSize);
  const size_t size = stackSize == 0 ? kDefaultStackSize : stackSize + kCompilerStackAllowance;
  pthread_attr_setstacksize(&attributes, alignUp(size, kStackGuardSize));
  pthread_t handle{};
  const int error = pthread_create(&handle, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  return error == 0;
}

void findStackBounds(ThreadState& state) {
  pthread_attr_t attributes;
  const int error = pthread_getattr_np(pthread_self(), &attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot find the thread's stack");
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  state.stackLimit = static_cast<const std::byte*>(lowest);
  state.stackBase = state.stackLimit + size;
}

void runAsTopLevel(Thread& thread, const Thread::Callback& callback) {
  try {
    callback(thread);
  } catch (const ShutdownRequested&) {
    return;
  } catch (const std::exception& exception) {
    reportUnhandled(thread, toManagedException(thread, exception));
  }
}

}  // namespace

ThreadRegistry::ThreadRegistry(Runtime& runtime, World& world) : runtime_(runtime), world_(world) {
  const int error = pthread_key_create(&key_, nullptr);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot make a thread-local key");
}

ThreadRegistry::~ThreadRegistry() {
  pthread_key_delete(key_);
  for (const auto& entry : threads_) {
    if (entry.second->state().isAlive) world_.leave(*entry.second);
  }
}

Thread& ThreadRegistry::create() {
  const std::lock_guard lock(mutex_);
  const int32_t id = freeIds_.empty() ? ++lastId_ : freeIds_.extract(freeIds_.begin()).value();
  return *threads_.emplace(id, std::unique_ptr<Thread>(new Thread(runtime_, id))).first->second;
}

void ThreadRegistry::setAlive(Thread& thread, bool alive) {
  const std::lock_guard lock(mutex_);
  thread.state().isAlive = alive;
  thread.state().status = alive ? ThreadStatus::Running : ThreadStatus::Unstarted;
  changed_.notify_all();
}

void ThreadRegistry::start(Thread& thread, size_t stackSize) {
  thread.state().isForeign = false;
  setAlive(thread, true);
  if (spawnDetached(stackSize, runStartedThread, &thread)) return;
  setAlive(thread, false);
  throw std::bad_alloc();
}

void* ThreadRegistry::runStartedThread(void* started) {
  Thread& thread = *static_cast<Thread*>(started);
  ThreadRegistry& registry = thread.shared().threads;
  registry.arrive(thread);
  Thread::current_ = &thread;
  {
    const ManagedScope managed(thread);
    runAsTopLevel(thread, std::exchange(thread.state().body, nullptr));
  }
  Thread::current_ = nullptr;
  registry.depart(thread);
  return nullptr;
}

Thread& ThreadRegistry::attachCurrent() {
  if (Thread* latest = Guests::latestVisitTo(guests_.key())) return *latest;
  if (Thread* attached = findAttached()) {
    if (attached->state().isForeign) guests_.noteVisit(*attached);
    return *attached;
  }
  const int savedErrno = errno;
  Thread& thread = create();
  thread.state().isBackground = true;
  arrive(thread);
  setAlive(thread, true);
  guests_.add(thread);
  errno = savedErrno;
  return thread;
}

void ThreadRegistry::detachCurrent() {
  Thread* thread = findAttached();
  if (thread == nullptr) return;
  if (!thread->state().isForeign || thread->state().openScopes != 0) {
    fail(ErrorKind::Usage, "a thread cannot detach from a runtime that it is running in");
  }
  guests_.dismiss(*thread);
}

void ThreadRegistry::arrive(Thread& thread) {
  findStackBounds(thread.state());
  prepareThreadForFaults();
  pthread_setspecific(key_, &thread);
  world_.join(thread);
  thread.state().nativeId = static_cast<uint64_t>(gettid());
}

void ThreadRegistry::announceEnd(Thread& thread) {
  ThreadState& state = thread.state();
  if (state.managedObject != nullptr) fieldOf<bool>(*state.managedObject, "_isDead") = true;
  std::vector<Thread::Callback> callbacks;
  {
    const std::lock_guard lock(mutex_);
    state.status = ThreadStatus::Ended;
    callbacks.swap(state.exitCallbacks);
  }
  for (const Thread::Callback& callback : callbacks) runAsTopLevel(thread, callback);
  for (const CollectibleThreadStatic& value : std::exchange(state.collectibleStatics, {})) {
    thread.shared().heap.handles().free(value.storage);
  }
  if (state.managedObject != nullptr) thread.shared().heap.handles().free(std::exchange(state.managedObject, nullptr));
}

void ThreadRegistry::depart(Thread& thread) {
  ThreadState& state = thread.state();
  ++state.openScopes;  // so that shutdown waits for it
  state.isEnding = true;
  Thread* outer = std::exchange(Thread::current_, &thread);
  {
    const ManagedScope managed(thread);
    announceEnd(thread);
  }
  Thread::current_ = outer;
  pthread_setspecific(key_, nullptr);
  world_.leave(thread);
  state.threadStaticTable = {};

  std::unique_lock lock(mutex_);
  state.isAlive = false;
  destroyIfUnused(thread, lock);
  changed_.notify_all();
}

void ThreadRegistry::destroyIfUnused(Thread& thread, std::unique_lock<std::mutex>& lock) {
  if (thread.state().isAlive || thread.state().hasManagedObject) return;
  std::unique_ptr<Thread> owned = std::move(threads_.extract(thread.managedId()).mapped());
  freeIds_.insert(thread.managedId());
  ++beingDestroyed_;
  lock.unlock();
  owned.reset();  // its extensions may take locks of their own
  lock.lock();
  --beingDestroyed_;
}

void ThreadRegistry::setBackground(Thread& thread, bool background) {
  const std::lock_guard lock(mutex_);
  thread.state().isBackground = background;
  changed_.notify_all();
}

void ThreadRegistry::setHasManagedObject(Thread& thread, bool hasObject) {
  std::unique_lock lock(mutex_);
  thread.state().hasManagedObject = hasObject;
  destroyIfUnused(thread, lock);
}

bool ThreadRegistry::addExitCallback(Thread& thread, Thread::Callback callback) {
  const std::lock_guard lock(mutex_);
  if (thread.status() == ThreadStatus::Ended) return false;
  thread.state().exitCallbacks.push_back(std::move(callback));
  return true;
}

void ThreadRegistry::waitForForegroundThreads(Thread& caller) {
  const auto isAwaited = [&](const auto& entry) {
    const Thread& thread = *entry.second;
    return &thread != &caller && thread.state().isAlive && !thread.isBackground();
  };
  const NativeScope native(caller);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return isShuttingDown() || std::none_of(threads_.begin(), threads_.end(), isAwaited); });
}

void ThreadRegistry::throwIfMustEnd(Thread& caller) const {
  if (!isShuttingDown() || std::this_thread::get_id() == survivor_.load()) return;
  caller.state().isEnding = true;
  throw ShutdownRequested();
}

// How long shutdown waits, all told, for the threads that remain. Empty if none does.
std::optional<std::chrono::milliseconds> ThreadRegistry::patienceWithOthers(const Thread* caller) const {
  if (beingDestroyed_ != 0) return kPatienceWithEndingThreads;
  std::optional<std::chrono::milliseconds> patience;
  for (const auto& entry : threads_) {
    const Thread& thread = *entry.second;
    const ThreadState& state = thread.state();
    const bool isIdleGuest = state.isForeign && state.openScopes == 0;  // it will not touch the runtime again
    if (&thread == caller || !state.isAlive || isIdleGuest) continue;
    const bool willEnd = state.isEnding || state.isParked || state.nativeId == 0 || thread.isInManagedMode();
    if (willEnd) return kPatienceWithEndingThreads;
    patience = kPatienceWithNativeCode;
  }
  return patience;
}

void ThreadRegistry::beginShutdown() {
  survivor_ = std::this_thread::get_id();
  isShuttingDown_ = true;
  world_.pollForever();
  {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    for (const auto& entry : threads_) entry.second->unpark();
  }
  guests_.close();
}

bool ThreadRegistry::awaitOthers(const Thread& caller, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::unique_lock lock(mutex_);
  while (patienceWithOthers(&caller)) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    changed_.wait_for(lock, kShutdownPollInterval);
  }
  return true;
}

bool ThreadRegistry::shutDown() {
  Thread* caller = findAttached();
  std::optional<NativeScope> native;
  if (caller != nullptr) native.emplace(*caller);
  beginShutdown();

  std::unique_lock lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  while (const auto patience = patienceWithOthers(caller)) {
    if (world_.isFrozen() || std::chrono::steady_clock::now() - start >= *patience) {
      lock.unlock();
      world_.freeze(caller);
      return false;
    }
    changed_.wait_for(lock, kShutdownPollInterval);  // the end of a RuntimeScope notifies nobody
  }
  return true;
}

}  // namespace cilbridge::vm
