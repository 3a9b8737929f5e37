#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace cilbridge {

// The alignment is a power of two.
template <class T>
constexpr T alignUp(T value, size_t alignment) {
  return static_cast<T>((static_cast<size_t>(value) + alignment - 1) & ~(alignment - 1));
}

// Bump allocation for things that die together. Not thread-safe. Addresses never change.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Zeroed, and never null. The alignment is a power of two.
  void* allocate(size_t size, size_t alignment = alignof(std::max_align_t)) {
    const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
    const auto available = static_cast<size_t>(end_ - next_);
    if (size >= available || padding > available - size) return allocateInNewChunk(size, alignment);
    std::byte* result = next_ + padding;
    next_ = result + size;
    return result;
  }

  // Objects are destroyed with the arena, newest first.
  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    void* memory = allocate(sizeof(T), alignof(T));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    T* object = nullptr;
    if constexpr (std::is_aggregate_v<T>) {
      object = new (memory) T{std::forward<Arguments>(arguments)...};
    } else {
      object = new (memory) T(std::forward<Arguments>(arguments)...);
    }
    destroyLater(object, 1);
    return object;
  }

  template <class T>
  std::span<T> makeArray(size_t count) {
    T* items = allocateItems<T>(count);
    std::uninitialized_value_construct_n(items, count);
    destroyLater(items, count);
    return {items, count};
  }

  template <class T>
  std::span<T> copy(std::span<const T> source) {
    T* items = allocateItems<T>(source.size());
    std::uninitialized_copy(source.begin(), source.end(), items);
    destroyLater(items, source.size());
    return {items, source.size()};
  }

  // The copy is followed by a NUL.
  std::string_view copy(std::string_view text);

  size_t reservedBytes() const { return reservedBytes_; }

 private:
  using Destroy = void (*)(void* items, size_t count);
  struct Chunk;
  struct Cleanup;

  template <class T>
  T* allocateItems(size_t count) {
    constexpr size_t kItemSize = sizeof(T);  // NOLINT(bugprone-sizeof-expression): T may be a pointer
    if (count > SIZE_MAX / kItemSize) throw std::bad_array_new_length();
    return static_cast<T*>(allocate(count * kItemSize, alignof(T)));
  }

  template <class T>
  void destroyLater([[maybe_unused]] T* items, [[maybe_unused]] size_t count) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      addCleanup(items, count, [](void* first, size_t n) { std::destroy_n(static_cast<T*>(first), n); });
    }
  }

  void* allocateInNewChunk(size_t size, size_t alignment);
  void addCleanup(void* items, size_t count, Destroy destroy);

  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  Chunk* chunks_ = nullptr;
  Cleanup* cleanups_ = nullptr;
  size_t reservedBytes_ = 0;
};

}  // namespace cilbridge
