#pragma once

#include <cstdint>

// The Cap'n Proto interfaces that come from no assembly.
namespace cilbridge::encoding {

// enter @0 (token :Text) -> (service :Capability), on the bootstrap object of a TCP or TLS connection.
inline constexpr uint64_t kGateInterfaceId = 0xC11B'41D6'E6A7'0001;

// describe @0 () -> (json :Text), on every served object.
inline constexpr uint64_t kDescribeInterfaceId = 0xC11B'41D6'EDE5'0001;

}  // namespace cilbridge::encoding
