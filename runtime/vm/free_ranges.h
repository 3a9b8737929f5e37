#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace cilbridge::vm {

// The unused parts of a range of numbers. Neighbours merge, and a request is cut from the smallest part that fits.
class FreeRanges {
 public:
  FreeRanges(size_t start, size_t end) : unusedStart_(start), end_(end) {}

  std::optional<size_t> take(size_t size);
  void give(size_t start, size_t size);

 private:
  void addHole(size_t start, size_t size);
  void removeHole(size_t start, size_t size);

  size_t unusedStart_;  // all is free from here to the end; the holes lie below
  size_t end_;
  std::map<size_t, size_t> sizesByStart_;
  std::set<std::pair<size_t, size_t>> bySize_;  // size, start
};

}  // namespace cilbridge::vm
