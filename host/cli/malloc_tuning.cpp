#include "host/cli/malloc_tuning.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "metadata/arena.h"

namespace cilbridge::host {

void putHeapOnHugePage() {
  constexpr int kHugePage = 2 << 20;
  constexpr int kUsualPadding = 128 << 10;
  constexpr size_t kMoreThanIsFree = 2 * kUsualPadding;

  // Setting any of these stops malloc from raising the thresholds by itself, so they start where it would soon put
  // them.
  mallopt(M_MMAP_THRESHOLD, 2 * kHugePage);
  mallopt(M_TRIM_THRESHOLD, 4 * kHugePage);
  mallopt(M_TOP_PAD, 2 * kHugePage);
  void* filler = std::malloc(kMoreThanIsFree);  // grows the heap, and touches none of the padding
  mallopt(M_TOP_PAD, kUsualPadding);
  if (filler == nullptr) return;

  const auto start = reinterpret_cast<uintptr_t>(filler);
  const uintptr_t page = alignUp(start + kMoreThanIsFree, kHugePage);
  madvise(reinterpret_cast<void*>(page), kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] void* volatile neverTouched = std::realloc(filler, page - start);
}

void growHeapsOfNextProgramInHugePages() {
  setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x1000000", /*replace=*/0);
}

}  // namespace cilbridge::host
