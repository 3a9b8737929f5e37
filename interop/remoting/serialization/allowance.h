#pragma once

#include <cstdint>

// Objects may be far larger than what is written of them, so the size of the input bounds the memory that they take.
namespace cilbridge::remoting {

inline constexpr uint64_t kAllocatedPerInputByte = 32;
inline constexpr uint64_t kAllocationSlack = uint64_t{1} << 20;

inline uint64_t allowanceFor(uint64_t inputBytes) { return inputBytes * kAllocatedPerInputByte + kAllocationSlack; }

}  // namespace cilbridge::remoting
