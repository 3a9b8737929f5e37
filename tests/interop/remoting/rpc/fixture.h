#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <future>
#include <latch>
#include <optional>
#include <string>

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

// Parameters and results are both a struct with one text.
inline void setText(capnp::AnyPointer::Builder pointer, const std::string& text) {
  pointer.initAsAnyStruct(0, 1).getPointerSection()[0].setAs<capnp::Text>(text);
}

inline std::string getText(capnp::AnyPointer::Reader pointer) {
  const auto pointers = pointer.getAs<capnp::AnyStruct>().getPointerSection();
  return pointers.size() == 0 ? "" : pointers[0].getAs<capnp::Text>().cStr();
}

class TestService : public Service {
 public:
  void dispatch(MethodId method, capnp::AnyPointer::Reader params, capnp::AnyPointer::Builder results) override {
    ++calls;
    const std::string text = getText(params);
    if (method.interfaceId == kUnknown.interfaceId) throw Failure(FailureKind::Unimplemented, "no such method");
    if (method.interfaceId == kFail.interfaceId) throw Failure(FailureKind::Failed, text, {{7, {1, 2, 3}}});
    if (method.interfaceId == kBlock.interfaceId) {
      blocked.count_down();
      unblock.wait();
    }
    setText(results, method.interfaceId == kDouble.interfaceId ? text + text : text);
  }

  std::atomic<int> calls = 0;
  std::latch blocked{1};
  std::latch unblock{1};
};

inline std::string callWith(Client& client, MethodId method, const std::string& text = "") {
  Request request(method);
  setText(request.params(), text);
  return getText(client.call(request).results());
}

inline auto failsWith(FailureKind kind, const std::string& text) {
  return testing::Throws<Failure>(testing::AllOf(testing::Property(&Failure::kind, kind),
                                                 testing::Property(&Failure::what, testing::HasSubstr(text))));
}

class RpcTest : public testing::Test {
 protected:
  ~RpcTest() override {
    server.reset();
    ::unlink(address.path().c_str());
    ::rmdir(folder.c_str());
  }

  static std::string makeFolder() {
    std::string pattern = "/tmp/cilbridge-rpc-XXXXXX";
    return ::mkdtemp(pattern.data());
  }

  void serve(const Limits& limits = {}) { server.emplace(reactor, address, service, limits); }

  // Returns once the service is inside the call.
  std::future<std::string> startBlockedCall(Client& client) {
    auto result = std::async(std::launch::async, [&client] { return callWith(client, kBlock, "slow"); });
    service->blocked.wait();
    return result;
  }

  std::string folder = makeFolder();
  Address address = Address::parse("unix:" + folder + "/socket");
  std::shared_ptr<TestService> service = std::make_shared<TestService>();
  Reactor reactor;
  std::optional<Server> server;
};

}  // namespace cilbridge::rpc
