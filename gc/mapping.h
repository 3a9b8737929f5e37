#pragma once

#include <cstddef>

namespace cilbridge::gc {

inline constexpr size_t kKibibyte = 1024;
inline constexpr size_t kMebibyte = 1024 * kKibibyte;
inline constexpr size_t kHugePageSize = 2 * kMebibyte;

constexpr size_t roundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

// An address range that reads as zero and costs memory only where it is written.
class Mapping {
 public:
  enum class Access : bool { None, ReadWrite };

  // Throws std::system_error.
  Mapping(size_t size, Access access);
  ~Mapping();
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  template <typename T = std::byte>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(begin_);
  }

  [[nodiscard]] bool makeWritable(size_t offset, size_t size);
  // Takes the page faults now. Changes no byte, so other threads may use the range. Needs Linux 5.14 to do anything.
  void populate(size_t offset, size_t size) const;
  // Gives the pages back to the system; they read as zero again.
  void discard(size_t offset, size_t size);

 private:
  void* mapped_;
  size_t mappedSize_;
  std::byte* begin_;
};

}  // namespace cilbridge::gc
