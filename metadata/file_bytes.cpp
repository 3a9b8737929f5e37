#include "metadata/file_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "metadata/error.h"
#include "metadata/file_descriptor.h"

namespace cilbridge::metadata {
namespace {

[[noreturn]] void failToRead(const std::string& path, int code) {
  const ErrorKind kind = code == ENOENT || code == ENOTDIR ? ErrorKind::FileNotFound : ErrorKind::FileLoad;
  throw Error(kind, fmt::format("{}: {}", path, std::generic_category().message(code)), path);
}

}  // namespace

FileBytes::FileBytes(const std::string& path) {
  if (path.find('\0') != std::string::npos) failToRead(path, EINVAL);
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!file.isOpen() || ::fstat(file.get(), &status) != 0) failToRead(path, errno);
  if (S_ISDIR(status.st_mode)) failToRead(path, EISDIR);
  if (!S_ISREG(status.st_mode)) throw Error(ErrorKind::FileLoad, path + ": not a regular file", path);
  if (status.st_size == 0) return;

  mappedSize_ = static_cast<size_t>(status.st_size);
  mapping_ = ::mmap(nullptr, mappedSize_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (mapping_ == MAP_FAILED) failToRead(path, errno);
}

FileBytes::~FileBytes() {
  if (mapping_ != nullptr) ::munmap(mapping_, mappedSize_);
}

}  // namespace cilbridge::metadata
