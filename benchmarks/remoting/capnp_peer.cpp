// Stock Cap'n Proto RPC. The structs are accessed by offset, as generated code would.

#include <capnp/any.h>
#include <capnp/ez-rpc.h>

#include <cstring>
#include <string_view>

#include "measure.h"

namespace {

constexpr uint64_t kInterface = 0x8000'0000'0000'0001;
enum Method : uint16_t { kAdd, kEcho };

int32_t numberIn(capnp::AnyPointer::Reader content, size_t index) {
  return reinterpret_cast<const int32_t*>(content.getAs<capnp::AnyStruct>().getDataSection().begin())[index];
}

void setNumbers(capnp::AnyPointer::Builder content, int32_t first, int32_t second) {
  auto* numbers = reinterpret_cast<int32_t*>(content.initAsAnyStruct(1, 0).getDataSection().begin());
  numbers[0] = first;
  numbers[1] = second;
}

capnp::Data::Reader dataIn(capnp::AnyPointer::Reader content) {
  return content.getAs<capnp::AnyStruct>().getPointerSection()[0].getAs<capnp::Data>();
}

void setData(capnp::AnyPointer::Builder content, capnp::Data::Reader data) {
  content.initAsAnyStruct(0, 1).getPointerSection()[0].setAs<capnp::Data>(data);
}

class Service final : public capnp::Capability::Server {
 public:
  virtual ~Service() = default;

  DispatchCallResult dispatchCall(uint64_t /*interface*/, uint16_t method,
                                  capnp::CallContext<capnp::AnyPointer, capnp::AnyPointer> context) override {
    if (method == kAdd) {
      setNumbers(context.getResults(capnp::MessageSize{2, 0}),
                 numberIn(context.getParams(), 0) + numberIn(context.getParams(), 1), 0);
    } else {
      setData(context.getResults(), dataIn(context.getParams()));
    }
    return {kj::READY_NOW, false};
  }
};

kj::Promise<void> addRepeatedly(capnp::Capability::Client& service, int times) {
  auto request = service.typelessRequest(kInterface, kAdd, capnp::MessageSize{2, 0});
  setNumbers(request, times, 1);
  return request.send().then([&service, times](capnp::Response<capnp::AnyPointer>&& response) {
    require(numberIn(response, 0) == times + 1, "the sum");
    return times == 1 ? kj::READY_NOW : addRepeatedly(service, times - 1);
  });
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const kj::String address = kj::str("unix:", argv[2]);
  if (std::string_view(argv[1]) == "serve") {
    capnp::EzRpcServer server(kj::heap<Service>(), address);
    server.getPort().wait(server.getWaitScope());
    announce();
    kj::NEVER_DONE.wait(server.getWaitScope());
  }
  capnp::EzRpcClient client(address);
  capnp::Capability::Client service = client.getMain();
  const std::vector<kj::byte> data(kEchoBytes, 1);
  const auto pipeline = [&](int calls) {
    auto lanes = kj::heapArrayBuilder<kj::Promise<void>>(kInFlight);
    while (!lanes.isFull()) lanes.add(addRepeatedly(service, calls / kInFlight));
    kj::joinPromises(lanes.finish()).wait(client.getWaitScope());
  };
  const auto echo = [&] {
    auto request = service.typelessRequest(kInterface, kEcho, nullptr);
    setData(request, {data.data(), data.size()});
    require(dataIn(request.send().wait(client.getWaitScope())).size() == kEchoBytes, "the echo");
  };
  report([&] { addRepeatedly(service, 1).wait(client.getWaitScope()); }, pipeline, echo);
}
