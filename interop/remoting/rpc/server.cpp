#include "interop/remoting/rpc/server.h"

#include "interop/remoting/rpc/connection.h"
#include "interop/remoting/rpc/gate.h"

namespace cilbridge::rpc {
namespace {

constexpr std::chrono::milliseconds kAcceptRetry{100};

}  // namespace

void checkServerCredentials(const Address& address, const Credentials& credentials) {
  const auto need = [&](std::string_view what) {
    throw AddressError(fmt::format("{} needs {}", address.toString(), what));
  };
  if (address.transport == Address::Transport::Tcp && credentials.token.empty()) {
    need("a token: give one, or set CILBRIDGE_TOKEN");
  }
  if (address.transport != Address::Transport::Tls) return;
  if (credentials.certificate.empty()) need("a certificate: give one, or set CILBRIDGE_TLS_CERT and CILBRIDGE_TLS_KEY");
  if (credentials.authority.empty() && credentials.token.empty()) {
    need("a way to authenticate clients: give an authority or a token, or set CILBRIDGE_TLS_CA or CILBRIDGE_TOKEN");
  }
}

// Shared with the reactor, which may still hold a wait for it after the server has gone.
class Server::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(Reactor& reactor, std::unique_ptr<Listener> listener, ServiceMaker makeService,
           const Credentials& credentials, const Limits& limits)
      : reactor_(reactor),
        limits_(limits),
        token_(credentials.token),
        listener_(std::move(listener)),
        makeService_(std::move(makeService)) {
    checkServerCredentials(address(), credentials);
    if (address().transport == Address::Transport::Tls) tls_.emplace(TlsContext::Role::Server, credentials);
  }

  const Address& address() const { return listener_->address(); }

  void acceptWaiting() {
    const std::lock_guard lock(mutex_);
    if (!makeService_) return;
    const Task again = [self = shared_from_this()] { self->acceptWaiting(); };
    try {
      while (auto socket = listener_->accept()) {
        if (tls_) {
          startHandshake(std::make_shared<Socket>(std::move(*socket)));
        } else {
          add(std::move(*socket), nullptr);
        }
      }
      reactor_.whenReadable(listener_->socket().descriptor(), again);
    } catch (const Failure&) {
      reactor_.after(kAcceptRetry, again);  // the client waits in the backlog until a descriptor is free
    }
  }

  bool stop() {
    const auto connections = stopAccepting();
    for (const auto& connection : connections) connection->refuseNewCalls();
    const Clock::time_point deadline = Clock::now() + limits_.drain;
    bool isDrained = true;
    for (const auto& connection : connections) isDrained = connection->drain(deadline) && isDrained;
    // Only now, since a call may have been calling back on another connection.
    for (const auto& connection : connections)
      connection->close(Failure(FailureKind::Disconnected, "the server has stopped"));
    return isDrained;
  }

 private:
  void startHandshake(const std::shared_ptr<Socket>& socket) {
    if (handshakes_.size() >= limits_.connections) return;
    handshakes_.push_back(socket);
    reactor_.workers().post([self = shared_from_this(), socket] { self->shakeHands(socket); });
  }

  void shakeHands(const std::shared_ptr<Socket>& socket) {
    std::unique_ptr<TlsSession> session;
    try {
      session = std::make_unique<TlsSession>(tls_.value(), *socket, "", Clock::now() + limits_.handshake);
    } catch (const std::exception&) {
      // OpenSSL has told the client why.
    }
    const std::lock_guard lock(mutex_);
    std::erase(handshakes_, socket);
    if (session && makeService_) add(std::move(*socket), std::move(session));
  }

  void add(Socket socket, std::unique_ptr<TlsSession> session) {
    std::erase_if(connections_, [](const auto& known) {
      const auto connection = known.lock();
      return !connection || connection->isClosed();
    });
    std::shared_ptr<Service> service = makeService_();
    std::shared_ptr<Gate> gate;
    if (address().transport != Address::Transport::Unix)
      service = gate = std::make_shared<Gate>(token_, service, limits_);
    const auto connection =
        std::make_shared<Connection>(reactor_, std::move(socket), std::move(session), service, limits_);
    if (connections_.size() >= limits_.connections) {
      return connection->close(Failure(
          FailureKind::Overloaded, fmt::format("the server is at its limit of {} connections", limits_.connections)));
    }
    if (gate && !token_.empty()) distrust(connection, gate);
    connections_.push_back(connection);
    connection->start();
  }

  void distrust(const std::shared_ptr<Connection>& connection, const std::shared_ptr<Gate>& gate) {
    connection->setTrusted(false);
    reactor_.after(limits_.handshake, [weakConnection = std::weak_ptr(connection), weakGate = std::weak_ptr(gate)] {
      const auto waiting = weakConnection.lock();
      const auto entrance = weakGate.lock();
      if (waiting && entrance && !entrance->isOpen())
        waiting->close(Failure(FailureKind::Failed, "no token came in time"));
    });
  }

  std::vector<std::shared_ptr<Connection>> stopAccepting() {
    const std::lock_guard lock(mutex_);
    listener_->close();
    makeService_ = nullptr;
    for (const auto& socket : handshakes_) socket->shutDown();
    std::vector<std::shared_ptr<Connection>> live;
    for (const auto& known : std::exchange(connections_, {})) {
      if (auto connection = known.lock()) live.push_back(std::move(connection));
    }
    return live;
  }

  Reactor& reactor_;
  const Limits limits_;
  const std::string token_;
  std::optional<TlsContext> tls_;
  std::mutex mutex_;
  std::unique_ptr<Listener> listener_;
  ServiceMaker makeService_;  // null once stopped
  std::vector<std::shared_ptr<Socket>> handshakes_;
  std::vector<std::weak_ptr<Connection>> connections_;
};

Server::Server(Reactor& reactor, std::unique_ptr<Listener> listener, ServiceMaker makeService,
               const Credentials& credentials, const Limits& limits)
    : acceptor_(std::make_shared<Acceptor>(reactor, std::move(listener), std::move(makeService), credentials, limits)) {
  acceptor_->acceptWaiting();
}

const Address& Server::address() const { return acceptor_->address(); }

bool Server::stop() { return acceptor_->stop(); }

}  // namespace cilbridge::rpc
