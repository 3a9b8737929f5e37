#include "jit/store/private_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "metadata/file_descriptor.h"

namespace cilbridge::jit {

namespace {

[[noreturn]] void failToWrite(const std::filesystem::path& path, int code) {
  throw std::system_error(code, std::generic_category(), "cannot write " + path.string());
}

void makePrivateFolder(const std::filesystem::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return;
  if (errno != ENOENT || folder == folder.parent_path()) failToWrite(folder, errno);
  makePrivateFolder(folder.parent_path());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) failToWrite(folder, errno);
}

// Writing past that limit would end the process with SIGXFSZ.
bool exceedsFileSizeLimit(size_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur;
}

bool writeAll(const FileDescriptor& file, metadata::Blob bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes = bytes.subspan(size_t(written));
  }
  return true;
}

}  // namespace

vm::Mapping mapPrivateFile(const std::filesystem::path& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat status {};
  if (!file.isOpen() || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return {};
  if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return {};
  return {size_t(status.st_size), PROT_READ, file.get()};
}

void replacePrivateFile(const std::filesystem::path& path, metadata::Blob contents) {
  if (exceedsFileSizeLimit(contents.size())) failToWrite(path, EFBIG);
  makePrivateFolder(path.parent_path());
  std::string draft = path.string() + ".XXXXXX";
  const FileDescriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.isOpen()) failToWrite(path, errno);
  if (writeAll(file, contents) && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int code = errno;
  unlink(draft.c_str());
  failToWrite(path, code);
}

}  // namespace cilbridge::jit
