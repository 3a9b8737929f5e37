// Calls Shop.cs with nothing but the stock Cap'n Proto library and the output of `cilbridge schema`.
// usage: stock_client SCHEMA ADDRESS [TOKEN]

#include <capnp/dynamic.h>
#include <capnp/ez-rpc.h>
#include <capnp/schema-parser.h>
#include <kj/filesystem.h>

#include <cstdio>

namespace {

using capnp::DynamicCapability;
using capnp::DynamicStruct;

template <class T>
void show(const T& value) {
  std::puts(kj::str(value).cStr());
}

class Listener final : public DynamicCapability::Server {
 public:
  using DynamicCapability::Server::Server;
  virtual ~Listener() = default;

  kj::Promise<void> call(capnp::InterfaceSchema::Method /*method*/,
                         capnp::CallContext<DynamicStruct, DynamicStruct> context) override {
    show(context.getParams());
    return kj::READY_NOW;
  }
};

void visit(DynamicCapability::Client shop, capnp::ParsedSchema schema, kj::WaitScope& scope) {
  auto add = shop.newRequest("addInt32Int32");
  add.set("a", 2);
  add.set("b", 3);
  show(add.send().wait(scope).get("result"));

  auto basket = shop.newRequest("newBasket").send().get("result").releaseAs<DynamicCapability>();  // pipelined
  auto put = basket.newRequest("put");
  auto item = put.init("items", 2).as<capnp::DynamicList>()[1].as<DynamicStruct>();
  item.set("name", "tea");
  item.set("grade", schema.getNested("Grade").getNested("poor").asConst());
  item.init("size").as<DynamicStruct>().set("width", 9);
  item.init("tags", 1).as<capnp::DynamicList>().set(0, "green");
  put.send().wait(scope);
  const auto items = basket.newRequest("getItems").send().wait(scope);
  const auto second = items.get("result").as<capnp::DynamicList>()[1].as<DynamicStruct>();
  show(kj::str(second.get("name"), " ", second.get("grade"), " ", second.get("size"), " ", second.get("tags")));
  auto count = shop.newRequest("countOf");
  count.set("basket", basket);
  show(count.send().wait(scope).get("result"));

  auto subscribe = shop.newRequest("addResized");
  subscribe.set("value", DynamicCapability::Client(kj::heap<Listener>(schema.getNested("ActionSize").asInterface())));
  subscribe.send().wait(scope);
  auto resize = shop.newRequest("resize");
  resize.init("size").as<DynamicStruct>().set("tall", true);
  resize.send().wait(scope);

  auto fail = shop.newRequest("fail");
  fail.set("message", "sold out");
  fail.send().ignoreResult().catch_([](kj::Exception&& failure) { show(failure.getDescription()); }).wait(scope);
}

}  // namespace

int main(int argc, char** argv) {
  const auto files = kj::newDiskFilesystem();
  const capnp::SchemaParser parser;
  const auto schema = parser.parseFromDirectory(files->getRoot(), files->getCurrentPath().evalNative(argv[1]), nullptr);
  capnp::EzRpcClient client(argv[2]);
  auto root = client.getMain().castAs<DynamicCapability>(schema.getNested(argc > 3 ? "Gate" : "Store").asInterface());
  if (argc > 3) {
    auto enter = root.newRequest("enter");
    enter.set("token", argv[3]);
    root = enter.send().get("service").releaseAs<DynamicCapability>();
  }
  visit(root, schema, client.getWaitScope());
}
