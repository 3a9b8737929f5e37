#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "gc/object.h"

namespace cilbridge::gc {

inline constexpr unsigned kCardShift = 9;
inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr uint8_t kDirtyCard = 1;

// A fixed-size, movable object under this size is born young, so stores into it need no barrier until a safepoint.
inline constexpr size_t kAlwaysYoungSize = 1024;

// The write barrier. Constant for the life of a heap. Every helper accepts destinations outside the heap.
struct CardTable {
  uintptr_t heapBase = 0;
  uintptr_t heapSize = 0;
  uintptr_t biasedCards = 0;

  [[nodiscard]] bool covers(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - heapBase < heapSize;
  }

  [[nodiscard]] uint8_t* cardOf(const void* address) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the biased base lies outside the table
    return reinterpret_cast<uint8_t*>(biasedCards + (reinterpret_cast<uintptr_t>(address) >> kCardShift));
  }

  // After a reference was stored at exactly this address.
  void recordStore(const void* slot) const {
    if (covers(slot)) __atomic_store_n(cardOf(slot), kDirtyCard, __ATOMIC_RELAXED);
  }

  // After references were stored anywhere in this range.
  void recordRange(const void* begin, size_t bytes) const {
    if (bytes == 0 || !covers(begin)) return;
    const uint8_t* last = cardOf(static_cast<const std::byte*>(begin) + bytes - 1);
    for (uint8_t* card = cardOf(begin); card <= last; ++card) __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
  }

  void store(Slot slot, Object* value) const {
    __atomic_store_n(slot.address(), value, __ATOMIC_RELEASE);
    recordStore(slot.address());
  }

  // A memmove in which no other thread sees half a reference. Both addresses and the size are multiples of 8.
  void move(void* destination, const void* source, size_t bytes) const {
    // Volatile keeps the compiler from turning the loops into a memmove; aligned SSE halves never tear.
    using Word [[gnu::may_alias]] = uint64_t;
    using Pair [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = uint64_t;
    auto* to = static_cast<volatile Word*>(destination);
    const auto* from = static_cast<const volatile Word*>(source);
    const auto copyPair = [&](size_t i) {
      *reinterpret_cast<volatile Pair*>(to + i) = *reinterpret_cast<const volatile Pair*>(from + i);
    };
    const size_t words = bytes / kWordSize;
    std::atomic_thread_fence(std::memory_order_release);
    if (reinterpret_cast<uintptr_t>(destination) - reinterpret_cast<uintptr_t>(source) >= bytes) {
      for (size_t i = 0; i + 2 <= words; i += 2) copyPair(i);
      if (words % 2 != 0) to[words - 1] = from[words - 1];
    } else {
      for (size_t i = words; i >= 2; i -= 2) copyPair(i - 2);
      if (words % 2 != 0) to[0] = from[0];
    }
    recordRange(destination, bytes);
  }
};

}  // namespace cilbridge::gc
