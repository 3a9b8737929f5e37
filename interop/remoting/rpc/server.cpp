#include "interop/remoting/rpc/server.h"

#include <fmt/core.h>

#include <mutex>
#include <vector>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

constexpr std::chrono::milliseconds kAcceptRetry{100};

}  // namespace

// Shared with the reactor, which may still hold a wait for it after the server has gone.
class Server::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(Reactor& reactor, const Address& address, std::shared_ptr<Service> service, const Limits& limits)
      : reactor_(reactor), limits_(limits), listener_(address), service_(std::move(service)) {}

  void acceptWaiting() {
    const std::lock_guard lock(mutex_);
    if (!service_) return;
    const Task again = [self = shared_from_this()] { self->acceptWaiting(); };
    try {
      while (auto socket = listener_.accept()) add(std::move(*socket));
      reactor_.whenReadable(listener_.socket().descriptor(), again);
    } catch (const Failure&) {
      reactor_.after(kAcceptRetry, again);  // the client waits in the backlog until a descriptor is free
    }
  }

  bool stop() {
    const auto connections = stopAccepting();
    for (const auto& connection : connections) connection->refuseNewCalls();
    const Clock::time_point deadline = Clock::now() + limits_.drain;
    bool isDrained = true;
    for (const auto& connection : connections) {
      isDrained = connection->awaitRunningCalls(deadline) && isDrained;
      connection->close(Failure(FailureKind::Disconnected, "the server has stopped"));
    }
    return isDrained;
  }

 private:
  void add(Socket socket) {
    std::erase_if(connections_, [](const auto& connection) { return connection.expired(); });
    const auto connection = std::make_shared<Connection>(reactor_, std::move(socket), service_, limits_);
    if (connections_.size() >= limits_.connections) {
      connection->close(Failure(FailureKind::Overloaded,
                                fmt::format("the server is at its limit of {} connections", limits_.connections)));
      return;
    }
    connections_.push_back(connection);
    connection->start();
  }

  std::vector<std::shared_ptr<Connection>> stopAccepting() {
    const std::lock_guard lock(mutex_);
    listener_.close();
    service_.reset();
    std::vector<std::shared_ptr<Connection>> live;
    for (const auto& known : std::exchange(connections_, {})) {
      if (auto connection = known.lock()) live.push_back(std::move(connection));
    }
    return live;
  }

  Reactor& reactor_;
  const Limits limits_;
  std::mutex mutex_;
  Listener listener_;
  std::shared_ptr<Service> service_;  // null once stopped
  std::vector<std::weak_ptr<Connection>> connections_;
};

Server::Server(Reactor& reactor, const Address& address, std::shared_ptr<Service> service, const Limits& limits)
    : acceptor_(std::make_shared<Acceptor>(reactor, address, std::move(service), limits)) {
  acceptor_->acceptWaiting();
}

bool Server::stop() { return acceptor_->stop(); }

}  // namespace cilbridge::rpc
