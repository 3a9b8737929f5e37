#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "gc/mapping.h"

namespace cilbridge::gc {

// A bit set that costs memory only where it is written. Not synchronized.
class Bitmap {
 public:
  static constexpr size_t kWordBits = 64;

  explicit Bitmap(size_t bits)
      : memory_(roundUp(bits, kWordBits) / 8, Mapping::Access::ReadWrite), words_(memory_.as<uint64_t>()) {}

  static uint64_t mask(size_t bit) { return uint64_t{1} << (bit % kWordBits); }

  [[nodiscard]] uint64_t wordOf(size_t bit) const { return words_[bit / kWordBits]; }
  [[nodiscard]] bool test(size_t bit) const { return (wordOf(bit) & mask(bit)) != 0; }
  void set(size_t bit) { words_[bit / kWordBits] |= mask(bit); }
  void setIf(size_t bit, bool condition) { words_[bit / kWordBits] |= uint64_t{condition} << (bit % kWordBits); }
  void clear(size_t bit) { words_[bit / kWordBits] &= ~mask(bit); }

  // The range is not empty.
  void setRange(size_t begin, size_t end) {
    const size_t lastWord = (end - 1) / kWordBits;
    uint64_t bits = ~(mask(begin) - 1);
    for (size_t word = begin / kWordBits; word < lastWord; ++word) {
      words_[word] |= bits;
      bits = ~uint64_t{0};
    }
    words_[lastWord] |= bits & (mask(end - 1) * 2 - 1);
  }

  // Both bounds are multiples of kWordBits.
  void clearWords(size_t begin, size_t end) { std::memset(words_ + begin / kWordBits, 0, (end - begin) / 8); }
  void copyWords(const Bitmap& source, size_t begin, size_t end) {
    std::memcpy(words_ + begin / kWordBits, source.words_ + begin / kWordBits, (end - begin) / 8);
  }
  // Clears at least [0, end), and frees the memory.
  void discardBelow(size_t end) { memory_.discard(0, roundUp(end / 8, kHugePageSize)); }

  // Calls visit(bit) for each set bit. Both bounds are multiples of kWordBits.
  template <typename Visit>
  [[gnu::always_inline]] void forEach(size_t begin, size_t end, const Visit& visit) const {
    for (size_t first = begin; first < end; first += kWordBits) {
      for (uint64_t bits = wordOf(first); bits != 0; bits &= bits - 1) visit(first + std::countr_zero(bits));
    }
  }

  // The first bit in [begin, end) that has this value, or `end`.
  [[nodiscard]] size_t findNext(size_t begin, size_t end, bool value = true) const {
    for (size_t bit = begin; bit < end; bit = roundUp(bit + 1, kWordBits)) {
      const uint64_t rest = (value ? wordOf(bit) : ~wordOf(bit)) >> (bit % kWordBits);
      if (rest == 0) continue;
      const size_t found = bit + std::countr_zero(rest);
      return found < end ? found : end;
    }
    return end;
  }

  // The last set bit in [floor, bit]. The floor is a multiple of kWordBits.
  [[nodiscard]] std::optional<size_t> findPrevious(size_t bit, size_t floor) const {
    size_t word = bit / kWordBits;
    uint64_t bits = words_[word] & (mask(bit) * 2 - 1);
    while (bits == 0) {
      if (word == floor / kWordBits) return std::nullopt;
      bits = words_[--word];
    }
    return word * kWordBits + (kWordBits - 1 - std::countl_zero(bits));
  }

 private:
  Mapping memory_;
  uint64_t* words_;
};

}  // namespace cilbridge::gc
