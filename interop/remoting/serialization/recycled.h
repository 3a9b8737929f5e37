#pragma once

#include <vector>

#include "runtime/vm/thread.h"

namespace cilbridge::remoting {

// A vector that starts empty, but with the memory that the thread's last one of the same T and use had. Fresh pages
// cost more than all the rest of writing a graph does.
template <class T, int use = 0>
class Recycled : public std::vector<T> {
 public:
  explicit Recycled(vm::Thread& thread) : spare_(thread.extension<Spare>()) { this->swap(spare_.items); }
  Recycled(const Recycled&) = delete;
  Recycled& operator=(const Recycled&) = delete;
  ~Recycled() {
    this->clear();
    if (this->capacity() * sizeof(T) <= kMaxKeptBytes) this->swap(spare_.items);
  }

 private:
  static constexpr size_t kMaxKeptBytes = size_t{2} << 20;

  struct Spare {
    std::vector<T> items;
  };

  Spare& spare_;
};

}  // namespace cilbridge::remoting
