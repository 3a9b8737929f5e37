#pragma once

// What quick code records about its own running, for the optimizer. Threads write to it without synchronization: a
// lost count costs nothing, and every use of a sample is guarded.

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <vector>

namespace cilbridge::jit {

// The latest receivers' types at a virtual call, or the latest targets of a delegate call.
struct CallSamples {
  uint32_t count = 0;
  uint32_t ilOffset = 0;  // after the call
  std::array<const void*, 8> latest{};
};

struct Profile {
  std::vector<uint32_t> blockCounts;      // by IL block; empty for a method with only one
  std::map<uint32_t, CallSamples> calls;  // by their ilOffset
  std::atomic<bool> isPartial = false;    // optimized code has run a loop, and all that follows it, in its place

  CallSamples& samplesAt(uint32_t ilOffset) {
    return calls.try_emplace(ilOffset, CallSamples{.ilOffset = ilOffset}).first->second;
  }
};

}  // namespace cilbridge::jit
