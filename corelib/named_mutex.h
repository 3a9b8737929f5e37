#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "corelib/shared_file.h"
#include "corelib/win32_error.h"
#include "runtime/vm/wait.h"

namespace cilbridge::corelib {

// A mutex between processes: a robust pthread mutex in a SharedFile. Its owner keeps it alive.
class NamedMutex : public std::enable_shared_from_this<NamedMutex> {
 public:
  explicit NamedMutex(std::unique_ptr<SharedFile> file) : file_(std::move(file)) {}

  // Done, Abandoned or TimedOut. As under dotnet, Thread.Interrupt does not end the wait.
  vm::WaitStatus acquire(vm::Thread& thread, vm::Deadline deadline);
  vm::WaitStatus release(vm::Thread& thread);
  void abandon(vm::Thread& thread);  // if the thread owns it

 private:
  [[nodiscard]] bool isOwnerEnding();
  vm::WaitStatus becomeOwner(vm::Thread& thread, bool hasOwnerDied);
  void unlock(vm::Thread& thread);

  std::unique_ptr<SharedFile> file_;
  std::mutex ownerLock_;
  vm::Thread* owner_ = nullptr;  // if it is in this runtime
};

// A runtime's handles to named mutexes; get it with Runtime::extension.
class NamedMutexes {
 public:
  enum class Mode : uint8_t { Open, Create, CreateOwned };

  struct Opened {
    vm::WaitHandle handle{};  // zero on failure
    Win32Error error = Win32Error::None;
    std::string detail;
  };

  // These handles never equal one of the WaitSystem's.
  static bool isNamed(vm::WaitHandle handle) { return (static_cast<uintptr_t>(handle) & kTag) != 0; }

  Opened open(vm::Thread& thread, std::string_view name, bool isPrivateToUser, Mode mode);
  std::shared_ptr<NamedMutex> find(vm::WaitHandle handle);  // null if it is closed
  vm::WaitStatus close(vm::Thread& thread, vm::WaitHandle handle);
  void abandonAllOf(vm::Thread& thread);  // as it ends

 private:
  static constexpr uintptr_t kTag = uintptr_t{1} << 62;

  struct Entry {
    std::weak_ptr<NamedMutex> mutex;
    size_t handleCount = 0;
  };
  struct Handle {
    std::shared_ptr<NamedMutex> mutex;
    SharedFile::Name name;
  };

  Opened openValid(vm::Thread& thread, const SharedFile::Name& name, Mode mode);

  std::mutex lock_;
  std::map<SharedFile::Name, Entry> byName_;
  std::unordered_map<vm::WaitHandle, Handle> handles_;
  uintptr_t lastHandle_ = kTag;
};

}  // namespace cilbridge::corelib
