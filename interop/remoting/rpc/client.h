#pragma once

#include <cstdint>
#include <memory>

#include "interop/remoting/rpc/address.h"
#include "interop/remoting/rpc/call.h"
#include "interop/remoting/rpc/limits.h"

namespace cilbridge::rpc {

class Connection;
class Reactor;

// The object that a server serves. Thread-safe. It never reconnects, so no call is ever repeated.
class Client {
 public:
  Client(Reactor& reactor, const Address& address, const Limits& limits = {});  // throws Failure
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { close(); }

  Response call(Request& request);  // waits; throws Failure
  void close();

 private:
  std::shared_ptr<Connection> connection_;
  uint32_t importId_ = 0;
};

}  // namespace cilbridge::rpc
