#include "corelib/named_mutex.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <system_error>
#include <utility>

#include "runtime/vm/runtime.h"

namespace cilbridge::corelib {
namespace {

using vm::WaitStatus;

// A wait looks up this often, to see whether the runtime is shutting down.
constexpr std::chrono::milliseconds kMutexWaitSlice{100};

// The file's contents, as dotnet lays them out.
struct MutexPage {
  static constexpr uint8_t kMutexKind = 0;
  static constexpr uint8_t kVersion = 1;

  uint8_t kind = kMutexKind;
  uint8_t version = kVersion;
  pthread_mutex_t lock{};
  uint32_t ownerProcess = UINT32_MAX;
  uint64_t ownerThread = UINT64_MAX;
  bool isAbandoned = false;
};

// What a thread owns, and how many times it has entered each.
struct OwnedNamedMutexes {
  std::map<std::shared_ptr<NamedMutex>, uint64_t> entries;
  bool isWatched = false;
};

MutexPage& mutexPageOf(const SharedFile& file) { return *static_cast<MutexPage*>(file.page()); }

void initializeMutexPage(void* address) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&(new (address) MutexPage)->lock, &attributes);
  pthread_mutexattr_destroy(&attributes);
}

void initializeOwnedMutexPage(void* address) {
  initializeMutexPage(address);
  pthread_mutex_lock(&static_cast<MutexPage*>(address)->lock);
}

int lockWithin(vm::Thread& thread, pthread_mutex_t& lock, std::chrono::nanoseconds time) {
  const auto end = (std::chrono::system_clock::now() + time).time_since_epoch();
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(end);
  const timespec limit = {seconds.count(), std::chrono::nanoseconds(end - seconds).count()};
  const vm::NativeScope native(thread);
  return pthread_mutex_timedlock(&lock, &limit);
}

void abandonOwnedMutexes(vm::Thread& thread) { thread.runtime().extension<NamedMutexes>().abandonAllOf(thread); }

SharedFile::Name parseMutexName(std::string_view text, bool isPrivateToUser) {
  constexpr std::string_view kGlobal = "Global\\";
  constexpr std::string_view kLocal = "Local\\";
  const bool isGlobal = text.starts_with(kGlobal);
  if (isGlobal || text.starts_with(kLocal)) text.remove_prefix((isGlobal ? kGlobal : kLocal).size());
  return {std::string(text), isGlobal, isPrivateToUser};
}

}  // namespace

WaitStatus NamedMutex::acquire(vm::Thread& thread, vm::Deadline deadline) {
  auto& owned = thread.extension<OwnedNamedMutexes>();
  if (const auto found = owned.entries.find(shared_from_this()); found != owned.entries.end()) {
    ++found->second;
    return WaitStatus::Done;
  }
  if (!std::exchange(owned.isWatched, true)) thread.addExitCallback(abandonOwnedMutexes);

  for (;;) {
    std::chrono::nanoseconds slice = kMutexWaitSlice;
    if (deadline && !isOwnerEnding()) slice = std::min(slice, *deadline - std::chrono::steady_clock::now());
    const int error = lockWithin(thread, mutexPageOf(*file_).lock, slice);
    if (error == 0 || error == EOWNERDEAD) return becomeOwner(thread, error == EOWNERDEAD);
    if (error != ETIMEDOUT) return WaitStatus::InvalidHandle;
    if (slice < kMutexWaitSlice) return WaitStatus::TimedOut;
    if (thread.runtime().isShuttingDown()) throw vm::ShutdownRequested();
  }
}

// Thread.Join may return just before the ending thread has abandoned its mutexes.
bool NamedMutex::isOwnerEnding() {
  const std::lock_guard lock(ownerLock_);
  return owner_ != nullptr && owner_->status() == vm::ThreadStatus::Ended;
}

WaitStatus NamedMutex::becomeOwner(vm::Thread& thread, bool hasOwnerDied) {
  MutexPage& page = mutexPageOf(*file_);
  if (hasOwnerDied) pthread_mutex_consistent(&page.lock);
  page.ownerProcess = getpid();
  page.ownerThread = thread.nativeId();
  thread.extension<OwnedNamedMutexes>().entries.emplace(shared_from_this(), 1);
  const std::lock_guard lock(ownerLock_);
  owner_ = &thread;
  return std::exchange(page.isAbandoned, false) || hasOwnerDied ? WaitStatus::Abandoned : WaitStatus::Done;
}

WaitStatus NamedMutex::release(vm::Thread& thread) {
  auto& owned = thread.extension<OwnedNamedMutexes>().entries;
  const auto found = owned.find(shared_from_this());
  if (found == owned.end()) return WaitStatus::NotOwner;
  if (--found->second == 0) unlock(thread);
  return WaitStatus::Done;
}

void NamedMutex::abandon(vm::Thread& thread) {
  if (!thread.extension<OwnedNamedMutexes>().entries.contains(shared_from_this())) return;
  mutexPageOf(*file_).isAbandoned = true;
  unlock(thread);
}

void NamedMutex::unlock(vm::Thread& thread) {
  MutexPage& page = mutexPageOf(*file_);
  page.ownerProcess = UINT32_MAX;
  page.ownerThread = UINT64_MAX;
  thread.extension<OwnedNamedMutexes>().entries.erase(shared_from_this());
  const std::lock_guard lock(ownerLock_);
  owner_ = nullptr;
  pthread_mutex_unlock(&page.lock);
}

NamedMutexes::Opened NamedMutexes::open(vm::Thread& thread, std::string_view name, bool isPrivateToUser, Mode mode) {
  const SharedFile::Name parsed = parseMutexName(name, isPrivateToUser);
  if (parsed.file.size() > NAME_MAX) return {.error = Win32Error::NameTooLong};
  if (parsed.file.empty() || parsed.file.find_first_of("/\\") != std::string::npos) {
    return {.error = Win32Error::InvalidName};
  }
  try {
    return openValid(thread, parsed, mode);
  } catch (const std::system_error& error) {
    return {.error = Win32Error::OpenFailed, .detail = error.what()};
  }
}

NamedMutexes::Opened NamedMutexes::openValid(vm::Thread& thread, const SharedFile::Name& name, Mode mode) {
  Opened opened = {.error = Win32Error::AlreadyExists};
  const vm::NativeScope native(thread);
  const std::lock_guard lock(lock_);
  const auto known = byName_.find(name);
  std::shared_ptr<NamedMutex> mutex = known != byName_.end() ? known->second.mutex.lock() : nullptr;
  if (mutex == nullptr) {
    // A new mutex is taken before any other process can open it.
    const auto initialize = mode == Mode::CreateOwned ? initializeOwnedMutexPage : initializeMutexPage;
    std::unique_ptr<SharedFile> file = SharedFile::open(name, mode != Mode::Open ? initialize : nullptr);
    if (file == nullptr) return {.error = Win32Error::FileNotFound};
    MutexPage& page = mutexPageOf(*file);
    if (page.kind != MutexPage::kMutexKind || page.version != MutexPage::kVersion) {
      return {.error = Win32Error::InvalidHandle};
    }
    const bool isNew = file->isNew();
    if (isNew) opened.error = Win32Error::None;
    mutex = std::make_shared<NamedMutex>(std::move(file));
    if (isNew && mode == Mode::CreateOwned) {
      mutex->acquire(thread, {});
      pthread_mutex_unlock(&page.lock);  // the initializer's entry
    }
  }
  Entry& entry = byName_[name];
  entry.mutex = mutex;
  ++entry.handleCount;
  opened.handle = static_cast<vm::WaitHandle>(++lastHandle_);
  handles_.emplace(opened.handle, Handle{std::move(mutex), name});
  return opened;
}

std::shared_ptr<NamedMutex> NamedMutexes::find(vm::WaitHandle handle) {
  const std::lock_guard lock(lock_);
  const auto found = handles_.find(handle);
  return found != handles_.end() ? found->second.mutex : nullptr;
}

// Under the lock, so that a mutex cannot outlive its last handle through the reference that is held here.
void NamedMutexes::abandonAllOf(vm::Thread& thread) {
  const std::lock_guard lock(lock_);
  const auto& owned = thread.extension<OwnedNamedMutexes>().entries;
  while (!owned.empty()) {
    const std::shared_ptr<NamedMutex> mutex = owned.begin()->first;
    mutex->abandon(thread);
  }
}

WaitStatus NamedMutexes::close(vm::Thread& thread, vm::WaitHandle handle) {
  const vm::NativeScope native(thread);
  const std::lock_guard lock(lock_);
  auto closed = handles_.extract(handle);
  if (closed.empty()) return WaitStatus::InvalidHandle;
  if (--byName_.at(closed.mapped().name).handleCount == 0) closed.mapped().mutex->abandon(thread);
  const SharedFile::Name name = closed.mapped().name;
  closed = {};
  if (byName_.at(name).mutex.expired()) byName_.erase(name);
  return WaitStatus::Done;
}

}  // namespace cilbridge::corelib
