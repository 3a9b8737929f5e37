#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gc/object.h"

namespace cilbridge::gc {

// Objects that are marked but not yet scanned.
class MarkStack {
 public:
  void push(Object* object) { objects_.push_back(object); }
  [[nodiscard]] bool isEmpty() const { return objects_.empty(); }

  // Calls scan(Object*), which may push, until the stack is empty or `budget` objects have been taken.
  template <typename Scan>
  [[gnu::always_inline]] void drain(const Scan& scan, size_t budget = SIZE_MAX) {
    // Objects wait in a short queue while the cache fetches them.
    std::array<Object*, 16> fetching;
    size_t entered = 0;
    for (size_t left = 0;; ++left) {
      for (; entered - left < fetching.size() && entered < budget && !objects_.empty(); objects_.pop_back()) {
        __builtin_prefetch(objects_.back());
        fetching[entered++ % fetching.size()] = objects_.back();
      }
      if (left == entered) return;
      scan(fetching[left % fetching.size()]);
    }
  }

 private:
  std::vector<Object*> objects_;
};

}  // namespace cilbridge::gc
