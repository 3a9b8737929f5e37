// Our formats are full of offsets and lengths, so most of libFuzzer's own mutations, which move bytes, are refused at
// the first check. Most of these change a few bytes where they lie.

#include "mutation.h"

#include <algorithm>
#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);  // NOLINT(readability-identifier-naming)

namespace cilbridge::fuzz {

size_t mutate(const Target& target, std::span<uint8_t> buffer, size_t size, uint32_t seed) {
  constexpr size_t kOneInThisManyMovesBytes = 8;
  constexpr size_t kWidestChange = 8;
  std::mt19937 random(seed);
  const auto below = [&](size_t limit) { return random() % limit; };

  const std::vector<Blob> parts = target.partsToMutate(buffer.first(size));
  const Blob part = parts[below(parts.size())];
  if (part.empty() || below(kOneInThisManyMovesBytes) == 0) return LLVMFuzzerMutate(buffer.data(), size, buffer.size());

  const Blob rest = part.subspan(below(part.size()));
  uint8_t* place = &buffer[rest.data() - buffer.data()];
  const size_t width = std::min(rest.size(), 1 + below(kWidestChange));
  switch (below(4)) {
    case 0: *place += below(2) == 0 ? 1 : -1; break;  // the next row, opcode or element type
    case 1: *place = part[below(part.size())]; break;
    default: LLVMFuzzerMutate(place, width, width);
  }
  return size;
}

}  // namespace cilbridge::fuzz
