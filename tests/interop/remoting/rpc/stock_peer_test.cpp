// Conformance: the stock Cap'n Proto RPC library as the other party.

#include <capnp/rpc-twoparty.h>
#include <kj/async-io.h>

#include <thread>

#include "fixture.h"

namespace cilbridge::rpc {
namespace {

class StockService final : public capnp::Capability::Server {
 public:
  virtual ~StockService() = default;

  DispatchCallResult dispatchCall(uint64_t interfaceId, uint16_t /*ordinal*/,
                                  capnp::CallContext<capnp::AnyPointer, capnp::AnyPointer> context) override {
    if (interfaceId != kEcho.interfaceId) return internalUnimplemented("StockService", interfaceId);
    setText(context.getResults(), getText(context.getParams()));
    return {kj::READY_NOW, false};
  }
};

kj::Promise<std::string> stockCall(capnp::Capability::Client& target, MethodId method, const std::string& text) {
  auto request = target.typelessRequest(method.interfaceId, method.ordinal, nullptr);
  setText(request, text);
  return request.send().then([](capnp::Response<capnp::AnyPointer>&& response) { return getText(response); },
                             [](kj::Exception&& failure) { return std::string(kj::str(failure).cStr()); });
}

// Serves one connection, on the calling thread, until the client leaves.
void serveStock(Listener& listener, bool asPromise) {
  auto io = kj::setupAsyncIo();
  listener.socket().awaitReadable(kNoDeadline);
  const std::optional<Socket> socket = listener.accept();
  auto stream = io.lowLevelProvider->wrapSocketFd(socket.value().descriptor());
  capnp::Capability::Client service(kj::heap<StockService>());
  if (asPromise) {
    service = io.provider->getTimer().afterDelay(20 * kj::MILLISECONDS).then([service]() mutable { return service; });
  }
  capnp::TwoPartyClient server(*stream, service, capnp::rpc::twoparty::Side::SERVER);
  server.onDisconnect().wait(io.waitScope);
}

TEST_F(RpcTest, ServesAStockClient) {
  serve({.openAnswers = 128});
  auto io = kj::setupAsyncIo();
  const Socket socket = Socket::connect(address, Limits().handshake);
  auto stream = io.lowLevelProvider->wrapSocketFd(socket.descriptor());
  capnp::TwoPartyClient client(*stream);

  for (int round = 0; round < 3; ++round) {
    // These are all pipelined on the answer to Bootstrap, which the end of the round releases.
    auto target = client.bootstrap();
    kj::Vector<kj::Promise<std::string>> replies;
    for (int i = 0; i < 50; ++i) replies.add(stockCall(target, kEcho, std::to_string(i)));
    for (int i = 0; i < 50; ++i) EXPECT_EQ(replies[i].wait(io.waitScope), std::to_string(i));

    const std::string large(1 << 20, 'x');
    EXPECT_TRUE(stockCall(target, kEcho, large).wait(io.waitScope) == large);
    EXPECT_THAT(stockCall(target, kFail, "no funds").wait(io.waitScope),
                testing::HasSubstr("failed: remote exception: no funds"));
    EXPECT_THAT(stockCall(target, kUnknown, "").wait(io.waitScope), testing::HasSubstr("unimplemented"));
  }

  // Dropping a promise sends Finish before the Return.
  auto target = client.bootstrap();
  {
    const auto abandoned = stockCall(target, kBlock, "");
    EXPECT_EQ(stockCall(target, kEcho, "before").wait(io.waitScope), "before");
  }
  EXPECT_EQ(stockCall(target, kEcho, "between").wait(io.waitScope), "between");
  service->unblock.count_down();
  EXPECT_EQ(stockCall(target, kEcho, "after").wait(io.waitScope), "after");
}

TEST_F(RpcTest, AStockClientPipelinesOnResultsAndIsCalledBack) {
  serve();
  auto io = kj::setupAsyncIo();
  const Socket socket = Socket::connect(address, Limits().handshake);
  auto stream = io.lowLevelProvider->wrapSocketFd(socket.descriptor());
  capnp::TwoPartyClient client(*stream);

  auto made = client.bootstrap().typelessRequest(kNewObject.interfaceId, 0, nullptr).send();
  capnp::Capability::Client promised(made.getPointerField(0).asCap());
  EXPECT_EQ(stockCall(promised, kDouble, "ab").wait(io.waitScope), "abab");

  auto request = promised.typelessRequest(kCallBack.interfaceId, 0, nullptr);
  request.initAsAnyStruct(0, 1).getPointerSection()[0].setAs<capnp::Capability>(kj::heap<StockService>());
  EXPECT_EQ(getText(request.send().wait(io.waitScope)), "called back");
  EXPECT_EQ(service->calls, 1);
}

TEST_F(RpcTest, CallsAStockServer) {
  for (const bool asPromise : {false, true}) {
    Listener listener(address);
    const std::jthread stock([&] { serveStock(listener, asPromise); });
    const Client client = connectClient();
    for (const size_t size : {0, 5, 1 << 20, 5, 5}) {
      const std::string text(size, 'x');
      EXPECT_TRUE(callWith(client, kEcho, text) == text) << size;
    }
    EXPECT_THAT([&] { callWith(client, kUnknown); }, failsWith(FailureKind::Unimplemented, "not implemented"));
    client->disconnect();
  }
}

}  // namespace
}  // namespace cilbridge::rpc
