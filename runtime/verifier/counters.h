#pragma once

// C# compiles foreach over an inline array to a counted loop round a helper that checks nothing. This follows the
// locals that are passed to it as an index, far enough to bound them: it knows of a constant, of adding 1, and of blt.

#include <cstdint>
#include <optional>
#include <vector>

#include "metadata/method_body.h"

namespace cilbridge::verifier {

class Frame;

// For each counter, the greatest value that it may have, if it is also known not to be negative.
using Bounds = std::vector<std::optional<uint32_t>>;

bool joinBounds(Bounds& into, const Bounds& arriving);  // true if it changes

class Counters {
 public:
  void find(const Frame& frame);
  size_t count() const { return counters_.size(); }

  // Each looks at the frame's instruction and those just before it.
  void noteStore(Frame& frame) const;
  void noteBranchTaken(Frame& frame) const;
  std::optional<uint32_t> boundOfLastLoad(const Frame& frame) const;

  // For control that passes by way of an exception or a leave, when any part of that code may have run.
  void forgetIfStoredIn(Bounds& bounds, uint32_t start, uint32_t length) const;

 private:
  struct Counter {
    bool isStoredIn(uint32_t start, uint32_t end) const;

    int64_t local;
    std::vector<uint32_t> stores;  // their offsets, in order
  };

  std::optional<size_t> indexOf(int64_t local) const;
  std::optional<size_t> loadedBefore(const Frame& frame, size_t distance) const;

  std::vector<Counter> counters_;
};

}  // namespace cilbridge::verifier
