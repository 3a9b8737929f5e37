#pragma once

#include <capnp/any.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <future>
#include <latch>
#include <optional>
#include <string>

#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/rpc/client.h"
#include "interop/remoting/rpc/failure.h"
#include "interop/remoting/rpc/reactor.h"
#include "interop/remoting/rpc/server.h"

namespace cilbridge::rpc {

inline constexpr MethodId kEcho{0x8000000000000001};
inline constexpr MethodId kFail{0x8000000000000002};
inline constexpr MethodId kBlock{0x8000000000000003};
inline constexpr MethodId kDouble{0x8000000000000004};
inline constexpr MethodId kUnknown{0x8000000000000005};
inline constexpr MethodId kNewObject{0x8000000000000006};
inline constexpr MethodId kCallBack{0x8000000000000007};

// Parameters and results are both a struct with one text.
inline void setText(capnp::AnyPointer::Builder pointer, const std::string& text) {
  pointer.initAsAnyStruct(0, 1).getPointerSection()[0].setAs<capnp::Text>(text);
}

inline std::string getText(capnp::AnyPointer::Reader pointer) {
  const auto pointers = pointer.getAs<capnp::AnyStruct>().getPointerSection();
  return pointers.size() == 0 ? "" : pointers[0].getAs<capnp::Text>().cStr();
}

inline Payload payloadOf(std::string_view text) {
  encoding::Encoder out(SIZE_MAX);
  out.addText(out.addStruct(encoding::Encoder::kRoot, {0, 1}), text);
  return {std::move(out).finish()};
}

inline Payload payloadOf(const Capability& capability) {
  encoding::Encoder out(SIZE_MAX);
  out.setCapability(out.addStruct(encoding::Encoder::kRoot, {0, 1}), 0);
  return {std::move(out).finish(), {capability}};
}

inline std::string textOf(const Received& received) {
  const encoding::Decoder& in = received.decoder();
  return std::string(encoding::Decoder::textOf(in.follow(in.structAt(received.content).pointer(0))));
}

using Client = std::shared_ptr<Import>;

inline std::string callWith(const Client& client, MethodId method, const std::string& text = "") {
  return textOf(client->call({.method = method, .params = payloadOf(text)}));
}

class TestService : public Service {
 public:
  void dispatch(const std::shared_ptr<Call>& call) override {
    ++calls;
    const uint64_t method = call->method.interfaceId;
    if (method == kUnknown.interfaceId) throw Failure(FailureKind::Unimplemented, "no such method");
    if (method == kNewObject.interfaceId) return call->reply(payloadOf({.local = std::make_shared<TestService>()}));
    if (method == kCallBack.interfaceId) {
      return call->reply(payloadOf(callWith(call->params.capability(0).remote, kEcho, "called back")));
    }
    const std::string text = textOf(call->params);
    if (method == kFail.interfaceId) throw Failure(FailureKind::Failed, text, {{7, {1, 2, 3}}});
    if (method == kBlock.interfaceId) {
      blocked.count_down();
      unblock.wait();
    }
    call->reply(payloadOf(method == kDouble.interfaceId ? text + text : text));
  }

  std::atomic<int> calls = 0;
  std::latch blocked{1};
  std::latch unblock{1};
};

inline auto failsWith(FailureKind kind, const std::string& text) {
  return testing::Throws<Failure>(testing::AllOf(testing::Property(&Failure::kind, kind),
                                                 testing::Property(&Failure::what, testing::HasSubstr(text))));
}

class RpcTest : public testing::Test {
 protected:
  ~RpcTest() override {
    server.reset();
    ::unlink(address.path.c_str());
    ::rmdir(folder.c_str());
  }

  static std::string makeFolder() {
    std::string pattern = "/tmp/cilbridge-rpc-XXXXXX";
    return ::mkdtemp(pattern.data());
  }

  void serve(const Limits& limits = {}) {
    server.emplace(
        reactor, std::make_unique<Listener>(address), [this] { return service; }, credentials, limits);
    address = server->address();
  }

  Client connectClient(const Limits& limits = {}) { return connect(reactor, address, credentials, limits); }

  // Returns once the service is inside the call.
  std::future<std::string> startBlockedCall(const Client& client) {
    auto result = std::async(std::launch::async, [&client] { return callWith(client, kBlock, "slow"); });
    service->blocked.wait();
    return result;
  }

  std::string folder = makeFolder();
  Address address = Address::parse("unix:" + folder + "/socket");
  Credentials credentials;
  std::shared_ptr<TestService> service = std::make_shared<TestService>();
  Reactor reactor;
  std::optional<Server> server;
};

}  // namespace cilbridge::rpc
