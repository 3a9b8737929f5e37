#pragma once

#include <chrono>
#include <cstddef>

namespace cilbridge::rpc {

// What one peer may ask of us.
struct Limits {
  size_t messageBytes = size_t{64} << 20;  // Cap'n Proto's default too, so stock peers can read what we send
  size_t segments = 512;
  int nesting = 64;
  size_t callsInFlight = 128;  // each holds a thread; more are answered with Overloaded
  size_t openAnswers = 4096;   // questions that the peer has not finished; more end the connection
  size_t connections = 512;
  size_t heldBytes = size_t{1} << 20;  // protocol replies that the peer has yet to take
  std::chrono::milliseconds handshake = std::chrono::seconds(10);
  std::chrono::milliseconds stalledWrite = std::chrono::seconds(60);
  std::chrono::milliseconds drain = std::chrono::seconds(10);
};

}  // namespace cilbridge::rpc
