#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <fstream>
#include <random>
#include <thread>
#include <vector>

#include "fixture.h"
#include "raw_peer.h"

namespace cilbridge::rpc {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Address, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { Address::parse(text); }, ThrowsMessage<AddressError>(HasSubstr(cause)));
  };
  refuses("tcp://localhost", "tcp://HOST:PORT");
  refuses("tls://localhost:65536", "tls://HOST:PORT");
  EXPECT_EQ(Address::parse("tls://[::1]:443").host, "::1");
  EXPECT_EQ(Address::parse("tls://[::1]:443").toString(), "tls://[::1]:443");
  refuses("/run/a.sock", "expected unix:PATH");
  refuses("unix:", "expected unix:PATH");
  refuses(std::string("unix:a\0b", 8), "null character");
  refuses("unix:" + std::string(108, 'a'), "Linux allows 107");
  EXPECT_EQ(Address::parse("unix:" + std::string(107, 'a')).path.size(), 107);
}

TEST_F(RpcTest, SocketAdmitsOnlyItsOwnerAndGoesWithTheServer) {
  serve();
  struct stat status {};
  ASSERT_EQ(::stat(address.path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & ALLPERMS, S_IRUSR | S_IWUSR);
  server->stop();
  EXPECT_NE(::stat(address.path.c_str(), &status), 0);
  EXPECT_THAT([&] { connectClient(); }, failsWith(FailureKind::Disconnected, address.path));
}

TEST_F(RpcTest, ReplacesAStaleSocketButNotALiveOne) {
  {
    const Socket stale(::socket(AF_UNIX, SOCK_STREAM, 0));
    sockaddr_un name{.sun_family = AF_UNIX};
    address.path.copy(name.sun_path, sizeof name.sun_path);
    ASSERT_EQ(::bind(stale.descriptor(), reinterpret_cast<sockaddr*>(&name), sizeof name), 0);
  }
  serve();
  EXPECT_THAT([&] { const Listener second(address); }, failsWith(FailureKind::Failed, "another server"));
  const Client client = connectClient();
  EXPECT_EQ(callWith(client, kEcho, "first"), "first");
}

TEST_F(RpcTest, LeavesAFileThatIsNotASocket) {
  std::ofstream(address.path) << "precious";
  EXPECT_THAT([&] { serve(); }, failsWith(FailureKind::Failed, "not a socket"));
  std::string content;
  std::ifstream(address.path) >> content;
  EXPECT_EQ(content, "precious");
}

TEST_F(RpcTest, EchoesSmallAndLargeMessages) {
  serve();
  const Client client = connectClient();
  for (const size_t size : {0, 1, 8000, 8192, 5'000'000, 3}) {
    const std::string text(size, 'x');
    EXPECT_TRUE(callWith(client, kEcho, text) == text) << size;
  }
}

TEST_F(RpcTest, AFailureKeepsItsDetailsAndTheConnection) {
  serve();
  const Client client = connectClient();
  EXPECT_THAT([&] { callWith(client, kFail, "no funds"); }, failsWith(FailureKind::Failed, "no funds"));
  EXPECT_THAT([&] { callWith(client, kFail); },
              testing::Throws<Failure>(testing::Property(&Failure::details, Failure::Details{{7, {1, 2, 3}}})));
  EXPECT_THAT([&] { callWith(client, kUnknown); }, failsWith(FailureKind::Unimplemented, "no such method"));
  EXPECT_EQ(callWith(client, kEcho, "still here"), "still here");
}

TEST_F(RpcTest, EachOfManyThreadsGetsItsOwnReplies) {
  constexpr int kThreads = 16;
  constexpr int kCalls = 400;
  serve({.openAnswers = 64});
  const Client client = connectClient();
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&client, thread] {
      for (int call = 0; call < kCalls; ++call) {
        const std::string text =
            std::to_string(thread * kCalls + call) + std::string(call % 100 == 0 ? 400'000 : 0, '.');
        EXPECT_TRUE(callWith(client, kEcho, text) == text);
      }
    });
  }
  threads.clear();
  EXPECT_EQ(service->calls, kThreads * kCalls);
}

TEST_F(RpcTest, ASlowCallDoesNotBlockOthers) {
  serve();
  const Client client = connectClient();
  auto slow = startBlockedCall(client);
  EXPECT_EQ(callWith(client, kEcho, "fast"), "fast");
  service->unblock.count_down();
  EXPECT_EQ(slow.get(), "slow");
}

TEST_F(RpcTest, RefusesCallsAndConnectionsPastTheLimits) {
  serve({.callsInFlight = 1, .connections = 1});
  const Client client = connectClient();
  auto slow = startBlockedCall(client);
  EXPECT_THAT([&] { callWith(client, kEcho); }, failsWith(FailureKind::Overloaded, "in flight"));
  EXPECT_THAT([&] { connectClient(); }, failsWith(FailureKind::Disconnected, "1 connections"));
  service->unblock.count_down();
  EXPECT_EQ(slow.get(), "slow");
}

TEST_F(RpcTest, AnOversizedMessageFailsOnlyItsCall) {
  const Limits limits{.messageBytes = 4096};
  serve(limits);
  const Client client = connectClient(limits);
  EXPECT_THAT([&] { callWith(client, kEcho, std::string(5000, 'x')); },
              failsWith(FailureKind::Failed, "limit of 4096"));
  EXPECT_THAT([&] { callWith(client, kDouble, std::string(3000, 'x')); }, failsWith(FailureKind::Failed, "limit"));
  EXPECT_EQ(callWith(client, kDouble, "ab"), "abab");
}

TEST_F(RpcTest, StoppingLetsRunningCallsFinish) {
  serve();
  const Client client = connectClient();
  auto slow = startBlockedCall(client);
  auto stopped = std::async(std::launch::async, [&] { return server->stop(); });
  EXPECT_THAT(
      [&] {
        for (;;) callWith(client, kEcho);
      },
      failsWith(FailureKind::Disconnected, "shutting down"));
  service->unblock.count_down();
  EXPECT_EQ(slow.get(), "slow");
  EXPECT_TRUE(stopped.get());
}

TEST_F(RpcTest, ALostServerFailsPendingAndLaterCallsWithoutRepeatingThem) {
  serve({.drain = {}});
  const Client client = connectClient();
  auto slow = startBlockedCall(client);
  EXPECT_FALSE(server->stop());
  serve();
  EXPECT_THAT([&] { slow.get(); }, failsWith(FailureKind::Disconnected, "server has stopped"));
  EXPECT_THAT([&] { callWith(client, kEcho); }, failsWith(FailureKind::Disconnected, "server has stopped"));
  EXPECT_EQ(service->calls, 1);
  service->unblock.count_down();
}

TEST_F(RpcTest, ASilentListenerFailsTheHandshake) {
  const Listener silent(address);
  EXPECT_THAT([&] { connectClient({.handshake = std::chrono::milliseconds(20)}); },
              failsWith(FailureKind::Disconnected, "did not answer"));
}

TEST_F(RpcTest, ACallPastItsDeadlineFailsAlone) {
  serve();
  const Client client = connectClient();
  const auto deadline = Clock::now() + std::chrono::milliseconds(20);
  EXPECT_THAT([&] { client->call({.method = kBlock, .deadline = deadline}); },
              failsWith(FailureKind::TimedOut, "in time"));
  service->unblock.count_down();
  EXPECT_EQ(callWith(client, kEcho, "still here"), "still here");
}

TEST_F(RpcTest, APeerHoldsOnlySoManyObjects) {
  serve({.exports = 3});
  const Client client = connectClient();
  const std::vector held{client->call({.method = kNewObject}), client->call({.method = kNewObject})};
  EXPECT_THAT([&] { client->call({.method = kNewObject}); }, failsWith(FailureKind::Overloaded, "more than 3 objects"));
  EXPECT_EQ(callWith(held[0].capability(0).remote, kEcho, "held"), "held");
  EXPECT_NO_THROW(connectClient()->call({.method = kNewObject}));
}

TEST_F(RpcTest, PlainTcpNeedsLoopbackAndTheToken) {
  address = Address::parse("tcp://0.0.0.0:0");
  EXPECT_THAT([&] { serve(); }, ThrowsMessage<AddressError>(HasSubstr("not a loopback address")));
  address = Address::parse("tcp://127.0.0.1:0");
  EXPECT_THAT([&] { serve(); }, ThrowsMessage<AddressError>(HasSubstr("needs a token")));
  credentials.token = "sesame";
  serve();
  const std::string large(100'000, 'x');
  EXPECT_TRUE(callWith(connectClient(), kEcho, large) == large);
  for (const char* guess : {"sesam", "sesamesesame", "Sesame"}) {
    credentials.token = guess;
    EXPECT_THAT([&] { connectClient(); }, failsWith(FailureKind::Disconnected, "token is wrong"));
  }
  EXPECT_EQ(service->calls, 1);
}

TEST_F(RpcTest, BadFramingEndsOnlyThatConnection) {
  serve();
  const Client bystander = connectClient();
  const auto reasonFor = [&](const std::vector<uint32_t>& words) {
    RawPeer peer(address);
    peer.sendBytes(kj::arrayPtr(words.data(), words.size()).asBytes());
    return peer.abortReason();
  };
  EXPECT_THAT(reasonFor({UINT32_MAX, 0}), HasSubstr("4294967296 segments"));
  EXPECT_THAT(reasonFor({0, UINT32_MAX}), HasSubstr("bytes is over the limit"));
  EXPECT_THAT(reasonFor({0, 1, 0x100, 0x10001}), HasSubstr("malformed message"));
  EXPECT_THAT(reasonFor({0, 0}), HasSubstr("malformed message"));
  EXPECT_EQ(callWith(bystander, kEcho, "fine"), "fine");
}

TEST_F(RpcTest, ProtocolErrorsAreNamed) {
  serve({.openAnswers = 2});
  const auto reasonFor = [&](auto fill) {
    RawPeer peer(address);
    peer.bootstrap(0);
    peer.send(fill);
    peer.send(fill);
    return peer.abortReason();
  };
  const auto violates = [&](auto fill, const std::string& cause) {
    RawPeer peer(address);
    peer.bootstrap(0);
    peer.send(fill);
    EXPECT_THAT(peer.abortReason(), HasSubstr(cause));
  };
  violates([](auto m) { m.initBootstrap(); }, "question 0 is in use");
  violates([](auto m) { m.initFinish().setQuestionId(5); }, "Finish for question 5");
  violates([](auto m) { m.initReturn().setAnswerId(5); }, "Return for question 5");
  violates([](auto m) { m.initRelease().setReferenceCount(2); }, "released more often");
  violates([](auto m) { m.initCall().initTarget().setImportedCap(9); }, "capability 9 is not exported");
  violates([](auto m) { m.initCall().initTarget().initPromisedAnswer().setQuestionId(9); }, "pipelined on question 9");
  uint32_t next = 1;
  EXPECT_THAT(reasonFor([&](auto m) { m.initBootstrap().setQuestionId(next++); }), HasSubstr("2 questions"));
}

TEST_F(RpcTest, BeforeItsTokenAPeerReachesNothingAndCannotStay) {
  address = Address::parse("tcp://127.0.0.1:0");
  credentials.token = "sesame";
  serve({.handshake = std::chrono::milliseconds(500)});
  RawPeer peer(address);
  peer.bootstrap(0);
  peer.receive();
  peer.send([](auto m) {
    auto call = m.initCall();
    call.setQuestionId(1);
    call.setInterfaceId(kEcho.interfaceId);
  });
  EXPECT_THAT(peer.receive().getReturn().getException().getReason().cStr(), HasSubstr("Gate"));
  peer.send([](auto m) { m.initFinish().setReleaseResultCaps(true); });
  EXPECT_THAT(peer.abortReason(), HasSubstr("no token came in time"));
  EXPECT_EQ(service->calls, 0);
}

TEST_F(RpcTest, BeforeItsTokenAPeerMaySendOnlySoMuch) {
  address = Address::parse("tcp://127.0.0.1:0");
  credentials.token = "sesame";
  serve({.untrustedBytes = 400});
  RawPeer peer(address);
  int echoes = -1;
  do {
    peer.send([](auto m) { m.initJoin(); });  // 56 bytes
  } while (++echoes < 100 && peer.receive().isUnimplemented());
  EXPECT_EQ(echoes, 7);
  EXPECT_EQ(callWith(connectClient(), kDouble, std::string(400, 'x')).size(), 800);
}

// Keep-alive probes are sent only while nothing waits to be acknowledged.
TEST(Socket, GivesUpOnDataThatIsNotAcknowledged) {
  const Listener listener(Address::parse("tcp://127.0.0.1:0"));
  const Socket socket = Socket::connect(listener.address(), Limits().handshake);
  int milliseconds = 0;
  socklen_t size = sizeof milliseconds;
  ::getsockopt(socket.descriptor(), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, &size);
  EXPECT_EQ(milliseconds, 25'000);
}

TEST(WorkerPool, AllButOneIdleWorkerEndUnderATrickleOfTasks) {
  constexpr int kThreads = 8;
  std::atomic<int> alive = 0;
  std::latch allBusy(kThreads + 1);
  WorkerPool pool({}, kThreads, std::chrono::milliseconds(30));
  for (int i = 0; i < kThreads; ++i) {
    pool.post([&] {
      ++alive;
      thread_local const std::shared_ptr<void> untilExit(nullptr, [&](void* /*none*/) { --alive; });
      allBusy.arrive_and_wait();
    });
  }
  allBusy.arrive_and_wait();
  for (int round = 0; round < 10'000 && alive > 1; ++round) {
    pool.post([] {});
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  EXPECT_LE(alive, 1);
  std::promise<void> hasRun;
  pool.post([&] { hasRun.set_value(); });
  hasRun.get_future().wait();
  pool.join();
}

TEST_F(RpcTest, AReleasedCapabilityIsGone) {
  serve();
  RawPeer peer(address);
  peer.bootstrap(0);
  const uint32_t id = peer.receive().getReturn().getResults().getCapTable()[0].getSenderHosted();
  peer.send([](auto m) { m.initFinish().setReleaseResultCaps(true); });
  peer.send([id](auto m) { m.initCall().initTarget().setImportedCap(id); });
  EXPECT_THAT(peer.abortReason(), HasSubstr("not exported"));
}

TEST_F(RpcTest, HigherLevelsAreEchoedAsUnimplemented) {
  serve();
  RawPeer peer(address);
  peer.send([](auto m) { m.initJoin().setQuestionId(3); });
  EXPECT_EQ(peer.receive().getUnimplemented().getJoin().getQuestionId(), 3);
}

TEST_F(RpcTest, ReadsAMessageByteByByteAndSurvivesItsMutations) {
  serve();
  capnp::MallocMessageBuilder message;
  auto call = message.initRoot<wire::Message>().initCall();
  call.setQuestionId(1);
  call.initTarget().initPromisedAnswer();
  setText(call.initParams().getContent(), "drip");
  const auto words = capnp::messageToFlatArray(message);

  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must repeat
  for (int round = 0; round < 300; ++round) {
    auto mutant = kj::heapArray<kj::byte>(words.asBytes());
    for (int i = 0; i < 3; ++i) mutant[random() % mutant.size()] = static_cast<kj::byte>(random());
    RawPeer peer(address);
    peer.bootstrap(0);
    peer.receive();
    peer.sendBytes(mutant);
  }

  RawPeer peer(address);
  peer.bootstrap(0);
  peer.receive();
  for (const kj::byte& byte : words.asBytes()) peer.sendBytes({&byte, 1});
  EXPECT_EQ(getText(peer.receive().getReturn().getResults().getContent()), "drip");
}

}  // namespace
}  // namespace cilbridge::rpc
