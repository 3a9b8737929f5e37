#include "interop/remoting/rpc/client.h"

#include <fmt/core.h>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {

Client::Client(Reactor& reactor, const Address& address, const Limits& limits)
    : connection_(std::make_shared<Connection>(reactor, Socket::connect(address, limits.handshake), nullptr, limits)) {
  try {
    importId_ = connection_->importBootstrap();
  } catch (const Failure& failure) {
    close();
    throw Failure(FailureKind::Disconnected,
                  fmt::format("cannot connect to {}: {}", address.toString(), failure.what()));
  }
}

Response Client::call(Request& request) { return connection_->call(importId_, request); }

void Client::close() { connection_->close(Failure(FailureKind::Disconnected, "the client has disconnected")); }

}  // namespace cilbridge::rpc
