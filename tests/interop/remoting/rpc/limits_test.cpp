// The engine's limits, set small, at the edge and just past it. Those on connections, on the objects that a client
// holds, on the handshake and on draining are in engine_test.cpp.

#include <semaphore>
#include <vector>

#include "fixture.h"
#include "raw_peer.h"

namespace cilbridge::rpc {
namespace {

using testing::HasSubstr;

constexpr size_t kMoreThanASocketHolds = size_t{4} << 20;

// A request for the bootstrap capability, padded to that size and that many segments. Returns why it was refused.
std::string refusalOfMessage(const Address& address, size_t bytes, uint32_t segments) {
  capnp::MallocMessageBuilder message;
  message.initRoot<wire::Message>().initBootstrap();
  const auto content = message.getSegmentsForOutput()[0].asBytes();
  std::vector<uint32_t> frame(bytes / sizeof(uint32_t));
  const size_t tableWords = segments / 2 + 1;
  frame[0] = segments - 1;
  frame[1] = bytes / sizeof(capnp::word) - tableWords;
  std::memcpy(&frame[2 * tableWords], content.begin(), content.size());

  RawPeer peer(address);
  peer.sendBytes(kj::arrayPtr(frame.data(), frame.size()).asBytes());
  const auto reply = peer.receive();
  return reply.isReturn() ? "" : reply.getAbort().getReason().cStr();
}

// Calls what an earlier question returns.
void sendCall(RawPeer& peer, uint32_t question, uint32_t earlier, MethodId method, size_t textBytes = 0,
              unsigned pathSteps = 0) {
  peer.send([&](auto message) {
    auto call = message.initCall();
    call.setQuestionId(question);
    call.setInterfaceId(method.interfaceId);
    auto target = call.initTarget().initPromisedAnswer();
    target.setQuestionId(earlier);
    target.initTransform(pathSteps);
    setText(call.initParams().getContent(), std::string(textBytes, 'x'));
  });
}

RawPeer& greet(RawPeer& peer) {
  peer.bootstrap(0);
  peer.receive();
  return peer;
}

using RpcLimits = RpcTest;

TEST_F(RpcLimits, SizeAndSegmentsOfAMessage) {
  serve({.messageBytes = 8192});
  EXPECT_EQ(refusalOfMessage(address, 8192, 512), "");
  EXPECT_THAT(refusalOfMessage(address, 8200, 512), HasSubstr("8200 bytes is over the limit of 8192"));
  EXPECT_THAT(refusalOfMessage(address, 8192, 513), HasSubstr("513 segments is over the limit of 512"));
}

TEST_F(RpcLimits, SizeOfAMessageBeforeTheToken) {
  address = Address::parse("tcp://127.0.0.1:0");
  credentials.token = "sesame";
  serve();
  EXPECT_EQ(refusalOfMessage(address, 16384, 1), "");
  EXPECT_THAT(refusalOfMessage(address, 16392, 1), HasSubstr("over the limit of 16384"));
}

TEST_F(RpcLimits, TheLargestMessageThatIsSentIsAlsoRead) {
  const Limits limits{.messageBytes = 1024};
  serve(limits);
  const Client client = connectClient(limits);
  std::string text(limits.messageBytes / 2, 'x');
  EXPECT_THAT(
      [&] {
        for (;; text += 'x') callWith(client, kEcho, text);
      },
      failsWith(FailureKind::Failed, "1032 bytes is over the limit of 1024"));
  text.pop_back();
  EXPECT_EQ(callWith(client, kEcho, text), text);
}

TEST_F(RpcLimits, CallsThatAClientHasInFlight) {
  serve();
  const Client client = connectClient({.callsInFlight = 1});
  auto slow = startBlockedCall(client);
  EXPECT_THAT([&] { callWith(client, kEcho); }, failsWith(FailureKind::Overloaded, "more than 1 calls"));
  service->unblock.count_down();
  EXPECT_EQ(slow.get(), "slow");
}

// A worker that has read a call runs it, up to twice the limit. programs/threads.cs has the calls that queue.
TEST_F(RpcLimits, ThreadsOfCallsThatComeOneByOne) {
  struct Counting : TestService {
    void dispatch(const std::shared_ptr<Call>& call) override {
      entered.release();
      unblock.wait();
      TestService::dispatch(call);
    }
    std::counting_semaphore<> entered{0};
  };
  const auto counting = std::make_shared<Counting>();
  service = counting;
  serve({.threads = 2});
  const Client client = connectClient();
  std::vector<std::future<std::string>> held;
  while (held.size() < 4) {
    held.push_back(std::async(std::launch::async, callWith, client, kEcho, "held"));
    counting->entered.acquire();
  }
  EXPECT_THAT([&] { callWith(client, kEcho); }, failsWith(FailureKind::Overloaded, "hold a thread"));
  service->unblock.count_down();
  for (auto& call : held) EXPECT_EQ(call.get(), "held");
}

TEST_F(RpcLimits, ObjectsThatAServerHolds) {
  serve({.exports = 2});
  const Client client = connectClient();
  const auto pass = [&](MethodId method, size_t count) {
    Payload params = payloadOf("");
    while (params.capabilities.size() < count) params.capabilities.push_back({std::make_shared<TestService>()});
    client->call({.method = method, .params = std::move(params)});
  };
  auto holding = std::async(std::launch::async, pass, kBlock, 2);
  service->blocked.wait();
  EXPECT_THAT([&] { pass(kEcho, 1); }, failsWith(FailureKind::Overloaded, "more than 2 of the caller's objects"));
  service->unblock.count_down();
  EXPECT_NO_THROW(holding.get());
  EXPECT_THAT([&] { pass(kEcho, 3); }, failsWith(FailureKind::Disconnected, "more than 2 capabilities"));
}

TEST_F(RpcLimits, UnfinishedQuestions) {
  serve({.openAnswers = 2});
  RawPeer peer(address);
  greet(peer).bootstrap(1);
  EXPECT_TRUE(peer.receive().isReturn());
  peer.bootstrap(2);
  EXPECT_THAT(peer.abortReason(), HasSubstr("more than 2 questions"));
}

TEST_F(RpcLimits, PathOfAPipelinedCall) {
  serve();
  RawPeer peer(address);
  sendCall(greet(peer), 1, 0, kEcho, 0, 64);
  EXPECT_TRUE(peer.receive().getReturn().isResults());
  sendCall(peer, 2, 0, kEcho, 0, 65);
  EXPECT_THAT(peer.abortReason(), HasSubstr("path is too long"));
}

TEST_F(RpcLimits, BytesOfPipelinedCalls) {
  serve({.messageBytes = 8192});
  RawPeer peer(address);
  sendCall(greet(peer), 1, 0, kBlock);
  service->blocked.wait();
  for (const uint32_t question : {2, 3, 4}) sendCall(peer, question, 1, kEcho, 3500);
  const auto first = peer.receive().getReturn();
  EXPECT_EQ(first.getAnswerId(), 4);
  EXPECT_THAT(first.getException().getReason().cStr(), HasSubstr("8192 bytes of calls are pipelined"));
  service->unblock.count_down();
}

// The socket takes some of a reply, and how much is the kernel's choice.
TEST_F(RpcLimits, RepliesThatAreNotRead) {
  constexpr size_t kEnvelopeBytes = 256;
  serve({.queuedBytes = kMoreThanASocketHolds + kEnvelopeBytes});
  RawPeer within(address);
  sendCall(greet(within), 1, 0, kEcho, kMoreThanASocketHolds);
  ASSERT_TRUE(within.awaitData());
  sendCall(within, 2, 0, kBlock);
  service->blocked.wait();
  service->unblock.count_down();
  EXPECT_TRUE(within.receive().isReturn());

  RawPeer past(address);
  sendCall(greet(past), 1, 0, kDouble, kMoreThanASocketHolds);
  ASSERT_TRUE(past.awaitData());
  past.bootstrap(2);
  EXPECT_TRUE(past.awaitHangUp());
}

TEST_F(RpcLimits, APeerThatStopsReading) {
  serve({.stalledWrite = std::chrono::milliseconds(20)});
  RawPeer peer(address);
  sendCall(greet(peer), 1, 0, kEcho, kMoreThanASocketHolds);
  EXPECT_TRUE(peer.awaitHangUp());
}

TEST(WorkerPool, TasksWaitOnceAllItsThreadsAreBusy) {
  constexpr int kThreads = 3;
  std::latch allBusy(kThreads);
  std::latch release(1);
  std::promise<void> extra;
  const std::future<void> hasRun = extra.get_future();
  WorkerPool pool({}, kThreads);
  for (int i = 0; i < kThreads; ++i) {
    pool.post([&] {
      allBusy.count_down();
      release.wait();
    });
  }
  allBusy.wait();
  pool.post([&] { extra.set_value(); });
  EXPECT_EQ(hasRun.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  release.count_down();
  hasRun.wait();
}

}  // namespace
}  // namespace cilbridge::rpc
