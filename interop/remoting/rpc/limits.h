#pragma once

#include <chrono>
#include <cstddef>

namespace cilbridge::rpc {

using Clock = std::chrono::steady_clock;
inline constexpr Clock::time_point kNoDeadline = Clock::time_point::max();

// What one peer may ask of us.
struct Limits {
  size_t messageBytes = size_t{64} << 20;  // Cap'n Proto's default too, so stock peers can read what we send
  size_t untrustedMessageBytes = 16384;    // until the peer has shown its token
  size_t untrustedBytes = 262144;          // all of its messages until then, which bounds the replies kept for it
  size_t segments = 512;
  size_t callsInFlight = 16384;  // each way; more fail as Overloaded
  size_t threads = 256;          // that its calls occupy; a callback on a waiting thread takes none
  size_t openAnswers = 65536;    // questions that the peer has not finished; more end the connection
  size_t exports = 262144;       // objects that either side holds of the other's
  size_t connections = 512;
  size_t queuedBytes = size_t{256} << 20;  // that the peer has yet to take
  std::chrono::milliseconds handshake = std::chrono::seconds(10);
  std::chrono::milliseconds stalledWrite = std::chrono::seconds(60);
  std::chrono::milliseconds drain = std::chrono::seconds(10);
};

}  // namespace cilbridge::rpc
