#pragma once

#include <cstdint>
#include <span>

#include "target.h"

namespace cilbridge::fuzz {

// Changes the first `size` bytes of the buffer, and returns how many the input then has.
size_t mutate(const Target& target, std::span<uint8_t> buffer, size_t size, uint32_t seed);

}  // namespace cilbridge::fuzz
