#pragma once

#include <cstddef>

namespace cilbridge::vm {

// A range of address space whose pages are committed when they are first touched. Throws std::bad_alloc if there is
// none.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(size_t size);                   // private, zeroed and writable
  Mapping(size_t size, int protection, int file);  // a shared view of the file
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&& other) noexcept;
  ~Mapping();

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace cilbridge::vm
