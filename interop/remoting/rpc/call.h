#pragma once

#include <capnp/any.h>
#include <capnp/message.h>

#include <cstdint>
#include <memory>

#include "interop/remoting/rpc/message_stream.h"

namespace cilbridge::rpc {

struct MethodId {
  uint64_t interfaceId = 0;
  uint16_t ordinal = 0;
};

// An object that peers can call.
class Service {
 public:
  virtual ~Service() = default;

  // Runs on a worker, perhaps on several at once. What it throws fails the call.
  virtual void dispatch(MethodId method, capnp::AnyPointer::Reader params, capnp::AnyPointer::Builder results) = 0;
};

// A call being put together.
class Request {
 public:
  explicit Request(MethodId method);

  capnp::AnyPointer::Builder params();

 private:
  friend class Connection;

  capnp::MallocMessageBuilder message_;
};

class Response {
 public:
  Response(std::unique_ptr<Message> message, capnp::AnyPointer::Reader results)
      : message_(std::move(message)), results_(results) {}

  capnp::AnyPointer::Reader results() const { return results_; }

 private:
  std::unique_ptr<Message> message_;
  capnp::AnyPointer::Reader results_;
};

}  // namespace cilbridge::rpc
