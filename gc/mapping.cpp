#include "gc/mapping.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <system_error>

namespace cilbridge::gc {

Mapping::Mapping(size_t size, Access access) : mappedSize_(roundUp(size, kHugePageSize) + kHugePageSize) {
  const int protection = access == Access::None ? PROT_NONE : PROT_READ | PROT_WRITE;
  mapped_ = mmap(nullptr, mappedSize_, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped_ == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot reserve address space for the managed heap");
  }
  const auto address = reinterpret_cast<uintptr_t>(mapped_);
  begin_ = static_cast<std::byte*>(mapped_) + (roundUp(address, kHugePageSize) - address);

  // Huge pages save faults and TLB misses, but would make a small program pay for megabytes. Advice may be refused.
  madvise(begin_, kHugePageSize, MADV_NOHUGEPAGE);
  if (size > kHugePageSize) madvise(begin_ + kHugePageSize, size - kHugePageSize, MADV_HUGEPAGE);
}

Mapping::~Mapping() { munmap(mapped_, mappedSize_); }

bool Mapping::makeWritable(size_t offset, size_t size) {
  return mprotect(begin_ + offset, size, PROT_READ | PROT_WRITE) == 0;
}

void Mapping::populate(size_t offset, size_t size) const { madvise(begin_ + offset, size, MADV_POPULATE_WRITE); }

void Mapping::discard(size_t offset, size_t size) {
  // The kernel refuses for locked memory, and callers rely on the zeroes.
  if (madvise(begin_ + offset, size, MADV_DONTNEED) != 0) std::memset(begin_ + offset, 0, size);
}

}  // namespace cilbridge::gc
