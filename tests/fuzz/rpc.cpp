// The input is all that a peer sends on one connection, which is a pair of sockets in this process.

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/rpc/connection.h"
#include "target.h"

namespace cilbridge::fuzz {
namespace {

enum class Ordinal : uint16_t { NewObject, Echo, CallBack, Fail };

rpc::Payload payloadWith(const rpc::Capability& capability) {
  encoding::Encoder out(SIZE_MAX);
  out.setCapability(out.addStruct(encoding::Encoder::kRoot, {0, 1}), 0);
  return {std::move(out).finish(), {capability}};
}

rpc::Request requestOf(Ordinal ordinal, const rpc::Capability& argument) {
  return {.method = {1, uint16_t(ordinal)}, .params = payloadWith(argument)};
}

// It makes calls as well as answering them, so that the input's Returns have questions to meet.
class Objects final : public rpc::Service {
 public:
  void dispatch(const std::shared_ptr<rpc::Call>& call) override {
    switch (Ordinal(call->method.ordinal)) {
      case Ordinal::NewObject: return call->reply(payloadWith({.local = std::make_shared<Objects>()}));
      case Ordinal::Echo: return call->reply(payloadWith(call->params.capability(0)));
      case Ordinal::CallBack: return callBack(call);
      default: throw rpc::Failure(rpc::FailureKind::Failed, "refused", {{7, {1, 2, 3}}});
    }
  }

 private:
  static void callBack(const std::shared_ptr<rpc::Call>& call) {
    const std::shared_ptr<rpc::Import> peer = call->params.capability(0).remote;
    if (peer == nullptr) throw rpc::Failure(rpc::FailureKind::Failed, "the object is not the caller's");
    rpc::Request request = requestOf(Ordinal::Echo, {.local = std::make_shared<Objects>()});
    request.completion = [call](rpc::Outcome& outcome) {
      outcome.failure ? call->fail(*outcome.failure) : call->reply(payloadWith({}));
    };
    peer->ask(std::move(request));
  }
};

// One end of a connection, and the socket from which to be its peer.
class Link {
 public:
  explicit Link(rpc::Reactor& reactor) : Link(reactor, makeSocketPair()) {}
  ~Link() { connection_->close({rpc::FailureKind::Disconnected, "the run has ended"}); }

  rpc::Connection& connection() const { return *connection_; }

  // It stops early if the connection has closed.
  void send(Blob bytes) const { ::send(peer_.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  void endSending() const { ::shutdown(peer_.descriptor(), SHUT_WR); }

  // Passes on what the connection sends, until it closes.
  template <class Take>
  void listen(Take take) const {
    std::array<uint8_t, 4096> buffer{};
    for (ssize_t size = 0; (size = ::read(peer_.descriptor(), buffer.data(), buffer.size())) != 0;) {
      if (size > 0) take(Blob(buffer.data(), size));
      if (size < 0 && errno != EINTR) return;
    }
  }

 private:
  Link(rpc::Reactor& reactor, std::array<int, 2> ends)
      : peer_(ends[0]),
        connection_(std::make_shared<rpc::Connection>(reactor, rpc::Socket(ends[1]), nullptr,
                                                      std::make_shared<Objects>(), rpc::Limits{})) {
    connection_->start();
  }

  static std::array<int, 2> makeSocketPair() {
    std::array<int, 2> ends{};
    CILBRIDGE_CHECK(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is no pair of sockets to be had");
    return ends;
  }

  rpc::Socket peer_;
  std::shared_ptr<rpc::Connection> connection_;
};

class RpcTarget final : public Target {
 public:
  void run(Blob input) override {
    const Link link(reactor_);
    link.send(input);
    link.endSending();
    link.listen([](Blob) {});
    link.connection().refuseNewCalls();
    link.connection().drain(rpc::kNoDeadline);
  }

  std::vector<Bytes> seeds() override {
    using enum Ordinal;
    return {record({NewObject}), record({Echo}), record({CallBack}), record({Fail}),
            record({NewObject, Echo, CallBack, Fail, NewObject, CallBack})};
  }

 private:
  // What our own client sends to make these calls.
  Bytes record(std::initializer_list<Ordinal> calls) {
    const Link client(reactor_);
    const Link server(reactor_);
    Bytes sent;
    std::thread up([&] {
      client.listen([&](Blob bytes) {
        sent.insert(sent.end(), bytes.begin(), bytes.end());
        server.send(bytes);
      });
      server.endSending();
    });
    std::thread down([&] { server.listen([&](Blob bytes) { client.send(bytes); }); });

    std::shared_ptr<rpc::Import> object = client.connection().importBootstrap();
    for (const Ordinal ordinal : calls) {
      try {
        const rpc::Received results = object->call(requestOf(ordinal, {.local = std::make_shared<Objects>()}));
        if (ordinal == Ordinal::NewObject) object = results.capability(0).remote;
      } catch (const rpc::Failure& failure) {
        CILBRIDGE_CHECK(ordinal == Ordinal::Fail, failure.what());
      }
    }
    client.connection().close({rpc::FailureKind::Disconnected, "done"});
    up.join();
    down.join();
    return sent;
  }

  rpc::Reactor reactor_;
};

}  // namespace

std::unique_ptr<Target> makeRpcTarget() { return std::make_unique<RpcTarget>(); }

}  // namespace cilbridge::fuzz
