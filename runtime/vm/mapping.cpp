#include "runtime/vm/mapping.h"

#include <sys/mman.h>

#include <cerrno>
#include <new>
#include <system_error>
#include <utility>

namespace cilbridge::vm {
namespace {

std::byte* mapOrThrow(size_t size, int protection, int flags, int file) {
  void* memory = mmap(nullptr, size, protection, flags | MAP_NORESERVE, file, 0);
  if (memory != MAP_FAILED) return static_cast<std::byte*>(memory);
  if (errno == ENOMEM) throw std::bad_alloc();
  throw std::system_error(errno, std::generic_category(), "cannot map memory");
}

}  // namespace

Mapping::Mapping(size_t size)
    : data_(mapOrThrow(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1)), size_(size) {
  madvise(data_, size_, MADV_NOHUGEPAGE);  // these are sparse: one touch must not commit megabytes
}

Mapping::Mapping(size_t size, int protection, int file)
    : data_(mapOrThrow(size, protection, MAP_SHARED, file)), size_(size) {}

Mapping::Mapping(Mapping&& other) noexcept { *this = std::move(other); }

Mapping& Mapping::operator=(Mapping&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

}  // namespace cilbridge::vm
