#pragma once

#include <capnp/message.h>
#include <capnp/rpc.capnp.h>

#include <cstdint>

#include "interop/remoting/rpc/failure.h"

// The parts of rpc.capnp's messages that its generated accessors do not cover.
namespace cilbridge::rpc {

namespace wire = capnp::rpc;

inline constexpr unsigned kFirstSegmentWords = 64;  // room for a small call

// For the exception that is being handled.
Failure currentFailure();
[[noreturn]] void failProtocol(const std::string& violation);

Failure readFailure(wire::Exception::Reader exception);
void writeFailure(wire::Return::Builder answer, const Failure& failure);
void writeAbort(capnp::MessageBuilder& message, const Failure& failure);

// A payload that is one capability, hosted by its sender.
uint32_t readCapability(wire::Payload::Reader payload);
void writeCapability(wire::Payload::Builder payload, uint32_t exportId);

}  // namespace cilbridge::rpc
