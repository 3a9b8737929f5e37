#pragma once

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

#include "runtime/vm/guests.h"
#include "runtime/vm/thread.h"

namespace cilbridge::vm {

class World;

// Owns a runtime's Threads and sees each from its start to its end.
class ThreadRegistry {
 public:
  ThreadRegistry(Runtime& runtime, World& world);
  ~ThreadRegistry();
  ThreadRegistry(const ThreadRegistry&) = delete;
  ThreadRegistry& operator=(const ThreadRegistry&) = delete;

  Thread& create();
  void start(Thread& thread, size_t stackSize);
  Thread* findAttached() const { return static_cast<Thread*>(pthread_getspecific(key_)); }
  Thread& attachCurrent();
  void detachCurrent();
  const Guests& guests() const { return guests_; }
  static void makeCurrent(Thread* thread) { Thread::current_ = thread; }

  void setBackground(Thread& thread, bool background);
  void setHasManagedObject(Thread& thread, bool hasObject);
  bool addExitCallback(Thread& thread, Thread::Callback callback);
  void waitForForegroundThreads(Thread& caller);

  bool shutDown();
  void beginShutdown();  // these two are in native mode
  bool awaitOthers(const Thread& caller, std::chrono::milliseconds patience);
  bool isShuttingDown() const { return isShuttingDown_.load(); }
  void throwIfMustEnd(Thread& caller) const;

 private:
  static void* runStartedThread(void* started);

  void setAlive(Thread& thread, bool alive);
  void arrive(Thread& thread);
  void announceEnd(Thread& thread);
  void depart(Thread& thread);
  void destroyIfUnused(Thread& thread, std::unique_lock<std::mutex>& lock);
  std::optional<std::chrono::milliseconds> patienceWithOthers(const Thread* caller) const;

  Runtime& runtime_;
  World& world_;
  pthread_key_t key_{};
  Guests guests_{[this](Thread& guest) { depart(guest); }};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<int32_t, std::unique_ptr<Thread>> threads_;  // by managed id
  std::set<int32_t> freeIds_;
  int32_t lastId_ = 0;
  size_t beingDestroyed_ = 0;

  std::atomic<bool> isShuttingDown_ = false;
  std::atomic<std::thread::id> survivor_;  // the one that shut the runtime down
};

}  // namespace cilbridge::vm
