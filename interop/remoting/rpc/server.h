#pragma once

#include <memory>

#include "interop/remoting/rpc/address.h"
#include "interop/remoting/rpc/limits.h"

namespace cilbridge::rpc {

class Reactor;
class Service;

// Offers one object to everyone who connects to an address.
class Server {
 public:
  // Accepts connections from the moment it returns. Throws Failure.
  Server(Reactor& reactor, const Address& address, std::shared_ptr<Service> service, const Limits& limits = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { stop(); }

  // Removes the socket, gives running calls Limits::drain to finish, and closes every connection. Returns whether they
  // all finished.
  bool stop();

 private:
  class Acceptor;

  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace cilbridge::rpc
