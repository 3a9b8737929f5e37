#include "corelib/shared_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace cilbridge::corelib {
namespace {

constexpr size_t kSharedPageSize = 4096;
constexpr mode_t kExecutableByAll = S_IXUSR | S_IXGRP | S_IXOTH;

[[noreturn]] void throwSystemError(const std::string& what, int code = errno) {
  throw std::system_error(code, std::generic_category(), what);
}

mode_t folderModeFor(const SharedFile::Name& name) {
  return name.isPrivateToUser ? S_IRWXU : S_IRWXU | S_IRWXG | S_IRWXO;
}

// Any user may write in /tmp, so no link is followed, and a private folder must be ours alone.
FileDescriptor openFolder(int parent, const std::string& path, const SharedFile::Name& name) {
  const bool isNew = mkdirat(parent, path.c_str(), S_IRWXU) == 0;
  if (!isNew && errno != EEXIST) throwSystemError(path);
  FileDescriptor folder(openat(parent, path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  if (!folder.isOpen() || (isNew && fchmod(folder.get(), folderModeFor(name)) != 0) ||
      fstat(folder.get(), &status) != 0) {
    throwSystemError(path);
  }
  const bool isOursAlone = status.st_uid == geteuid() && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  if (name.isPrivateToUser && !isOursAlone) throwSystemError(path, EACCES);
  return folder;
}

void lockFile(const FileDescriptor& file, int operation) {
  while (flock(file.get(), operation) != 0) {
    if (errno != EINTR) throwSystemError("flock");
  }
}

// Each user of a file holds a shared lock on it.
bool isOnlyUser(const FileDescriptor& file) { return flock(file.get(), LOCK_EX | LOCK_NB) == 0; }

// The folder of a name's scope, with the lock that orders all creation and deletion.
class LockedScope {
 public:
  explicit LockedScope(const SharedFile::Name& name)
      : scopeName_(name.isGlobal ? "global" : "session" + std::to_string(getsid(0))) {
    const std::string root = name.isPrivateToUser ? "/tmp/.dotnet-uid" + std::to_string(geteuid()) : "/tmp/.dotnet";
    scopes_ = openFolder(openFolder(AT_FDCWD, root, name).get(), "shm", name);
    lockFile(scopes_, LOCK_EX);
    scope_ = openFolder(scopes_.get(), scopeName_, name);
  }
  ~LockedScope() {
    unlinkat(scopes_.get(), scopeName_.c_str(), AT_REMOVEDIR);  // succeeds if it is empty
    flock(scopes_.get(), LOCK_UN);                              // a child that was forked meanwhile shares the lock
  }
  LockedScope(const LockedScope&) = delete;
  LockedScope& operator=(const LockedScope&) = delete;

  [[nodiscard]] int folder() const { return scope_.get(); }

 private:
  std::string scopeName_;
  FileDescriptor scopes_;
  FileDescriptor scope_;
};

// Closed if no process uses the file. What dead processes have left is deleted.
FileDescriptor openFileInUse(const LockedScope& scope, const std::string& name) {
  FileDescriptor file(openat(scope.folder(), name.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  if (!file.isOpen()) {
    if (errno != ENOENT) throwSystemError(name);
    return file;
  }
  if (isOnlyUser(file)) {
    if (unlinkat(scope.folder(), name.c_str(), 0) != 0) throwSystemError(name);
    return FileDescriptor();
  }
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throwSystemError(name);
  if (status.st_size < static_cast<off_t>(kSharedPageSize)) throwSystemError(name, EINVAL);
  return file;
}

FileDescriptor createSharedFile(const LockedScope& scope, const SharedFile::Name& name) {
  const mode_t mode = folderModeFor(name) & ~kExecutableByAll;
  FileDescriptor file(openat(scope.folder(), name.file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file.isOpen() || fchmod(file.get(), mode) != 0) throwSystemError(name.file);
  if (const int error = posix_fallocate(file.get(), 0, kSharedPageSize)) throwSystemError(name.file, error);
  return file;
}

}  // namespace

std::unique_ptr<SharedFile> SharedFile::open(const Name& name, Initializer initialize) {
  std::unique_ptr<SharedFile> shared(new SharedFile(name));
  const LockedScope scope(name);
  shared->file_ = openFileInUse(scope, name.file);
  const bool isNew = !shared->file_.isOpen();
  if (isNew && initialize == nullptr) return nullptr;
  if (isNew) shared->file_ = createSharedFile(scope, name);
  lockFile(shared->file_, LOCK_SH);

  void* page = mmap(nullptr, kSharedPageSize, PROT_READ | PROT_WRITE, MAP_SHARED, shared->file_.get(), 0);
  if (page == MAP_FAILED) throwSystemError(name.file);
  shared->page_ = page;
  shared->isNew_ = isNew;
  if (isNew) initialize(page);
  return shared;
}

SharedFile::~SharedFile() {
  if (page_ == nullptr) return;
  munmap(page_, kSharedPageSize);
  try {
    const LockedScope scope(name_);
    if (isOnlyUser(file_)) unlinkat(scope.folder(), name_.file.c_str(), 0);
    flock(file_.get(), LOCK_UN);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the next to open the file deletes it
  }
}

}  // namespace cilbridge::corelib
