#include "interop/remoting/rpc/client.h"

#include "interop/remoting/rpc/connection.h"
#include "interop/remoting/rpc/gate.h"

namespace cilbridge::rpc {

std::shared_ptr<Import> connect(Reactor& reactor, const Address& address, const Credentials& credentials,
                                const Limits& limits) {
  if (address.transport == Address::Transport::Tcp && credentials.token.empty()) {
    throw AddressError(address.toString() + " needs a token: give one, or set CILBRIDGE_TOKEN");
  }
  std::optional<TlsContext> context;
  if (address.transport == Address::Transport::Tls) context.emplace(TlsContext::Role::Client, credentials);
  Socket socket = Socket::connect(address, limits.handshake);

  std::shared_ptr<Connection> connection;
  try {
    std::unique_ptr<TlsSession> tls;
    if (context) tls = std::make_unique<TlsSession>(*context, socket, address.host, Clock::now() + limits.handshake);
    connection = std::make_shared<Connection>(reactor, std::move(socket), std::move(tls), nullptr, limits);
    std::shared_ptr<Import> root = connection->importBootstrap();
    if (address.transport != Address::Transport::Unix) root = Gate::enter(*root, credentials.token, limits);
    connection->closeWhenUnused();
    return root;
  } catch (...) {
    const Failure failure = currentFailure();
    if (connection) connection->close(failure);
    throw Failure(FailureKind::Disconnected,
                  fmt::format("cannot connect to {}: {}", address.toString(), failure.what()));
  }
}

void disconnect(const std::weak_ptr<Connection>& connection) {
  if (const auto live = connection.lock())
    live->close(Failure(FailureKind::Disconnected, "the client has disconnected"));
}

}  // namespace cilbridge::rpc
