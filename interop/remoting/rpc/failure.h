#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace cilbridge::rpc {

// The values of rpc.capnp's Exception.Type, then two for a caller that has stopped waiting.
enum class FailureKind : uint16_t {
  Failed = 0,
  Overloaded = 1,
  Disconnected = 2,
  Unimplemented = 3,
  TimedOut,
  Cancelled
};

// Why a call or a connection failed. One that a service throws reaches its caller.
class Failure : public std::runtime_error {
 public:
  using Details = std::map<uint64_t, std::vector<uint8_t>>;  // opaque here; peers skip the ids that they do not know

  Failure(FailureKind kind, const std::string& reason, Details details = {})
      : std::runtime_error(reason), kind_(kind), details_(std::move(details)) {}

  FailureKind kind() const { return kind_; }
  const Details& details() const { return details_; }

 private:
  FailureKind kind_;
  Details details_;
};

// For the exception that is being handled.
Failure currentFailure();

}  // namespace cilbridge::rpc
