// Calls Shop.cs with what the command line cannot pass: references and functions.
// usage: dynamic_client ADDRESS

#include <fmt/core.h>

#include "interop/remoting/dynamic/dynamic_object.h"
#include "interop/remoting/dynamic/value_json.h"
#include "interop/remoting/rpc/reactor.h"

int main(int /*argc*/, char** argv) {
  using namespace cilbridge;
  using remoting::Value;
  rpc::Reactor reactor;
  const auto shop = remoting::DynamicObject::connect(reactor, rpc::Address::parse(argv[1]));

  const Value basket = shop->call("NewBasket", {});
  (*basket.as<Value::Object>())->call("Put", {remoting::parseJsonValue("[{}, null, {}]")});
  shop->call("Kept", {basket});
  const bool isSame = *shop->call("Kept", {}).as<Value::Object>() == *basket.as<Value::Object>();
  fmt::print("{} {}\n", toJson(shop->call("CountOf", {basket})), isSame);

  const Value listener{std::make_shared<Value::Function::element_type>([&](const Value::List& arguments) {
    fmt::print("{} {}\n", toJson(arguments[0]), toJson(shop->call("Add", {{int64_t{1}}, {int64_t{2}}})));
    return Value{};
  })};
  shop->call("add_Resized", {listener});
  shop->call("Resize", {remoting::parseJsonValue(R"({"Width": 1})")});
  shop->call("remove_Resized", {listener});
  shop->call("Resize", {remoting::parseJsonValue(R"({"Width": 2})")});

  try {
    shop->call("Fail", {{std::string("sold: out")}});
  } catch (const rpc::Failure& failure) {
    const remoting::RemoteThrow thrown = remoting::RemoteThrow::of(failure).value();
    fmt::print("{} / {}\n", thrown.type, thrown.message);
  }
  shop->disconnect();
}
