#pragma once

#include <functional>
#include <memory>

#include "interop/remoting/rpc/socket.h"

namespace cilbridge::rpc {

class Reactor;
class Service;

// Makes what one connection is offered. It runs on the reactor's thread or a worker, and must not block.
using ServiceMaker = std::function<std::shared_ptr<Service>()>;

// Throws AddressError unless the credentials make it safe to serve on such an address.
void checkServerCredentials(const Address& address, const Credentials& credentials);

// Offers an object to everyone who connects to a listener and proves who they are.
class Server {
 public:
  // Accepts connections from the moment it returns. Throws AddressError.
  Server(Reactor& reactor, std::unique_ptr<Listener> listener, ServiceMaker makeService,
         const Credentials& credentials = {}, const Limits& limits = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { stop(); }

  const Address& address() const;

  // Removes the socket, gives running calls Limits::drain to finish, and closes every connection. Returns whether they
  // all finished.
  bool stop();

 private:
  class Acceptor;

  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace cilbridge::rpc
