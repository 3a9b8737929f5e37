#include "interop/remoting/proxies/proxy_class.h"

#include <atomic>

#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/proxy_image.h"
#include "interop/remoting/proxies/values.h"
#include "interop/remoting/rpc/client.h"
#include "interop/remoting/rpc/protocol.h"
#include "metadata/error.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {
namespace {

using metadata::Opcode;

struct ProxyAssemblyCount {
  std::atomic<uint64_t> value = 0;
};

struct KnownProxy {
  explicit KnownProxy(ProxyClass& made) : proxyClass(made) {}
  ProxyClass& proxyClass;
};

rpc::Response awaitResponse(vm::Thread& thread, gc::Object* channel, rpc::Request& request) {
  rpc::Client* client = vm::fieldOf<rpc::Client*>(channel, "client");
  if (client == nullptr) throw rpc::Failure(rpc::FailureKind::Disconnected, "the proxy has been finalized");
  const vm::NativeScope waiting(thread);
  return client->call(request);
}

// `arguments` and `result` point to variables of the stub.
void callRemotely(vm::Thread& thread, gc::Object* channel, types::Type* contract, const MethodPlan* plan,
                  void** arguments, void* result) {
  const vm::Root unfinalized(thread, channel);
  types::Module& library = *vm::typeOf(channel).module();
  const auto raise = [&](const rpc::Failure& failure) {
    vm::throwManaged(thread, rebuildException(thread, failure, plan->method->displayName(), *contract, library));
  };
  try {
    rpc::Request request({plan->interfaceId});
    writeStruct(plan->parameters, arguments, request.params());
    const rpc::Response response = awaitResponse(thread, channel, request);
    // A struct of one value: nothing can collect once that is stored.
    readStruct(thread, plan->results, response.results(), &result);
  } catch (const rpc::Failure& failure) {
    raise(failure);
  } catch (const kj::Exception&) {
    raise(rpc::currentFailure());
  }
}

void refuseCall(vm::Thread& /*thread*/, const MethodPlan* plan) {
  fail(ErrorKind::NotSupported, "{} cannot be called remotely: {}", plan->method->displayName(), plan->obstacle);
}

// Returns a local that points to the addresses of the arguments after `this`.
vm::IlBuilder::Local emitArgumentAddresses(vm::IlBuilder& il, size_t count) {
  const auto addresses = il.addLocal(il.core(types::CoreType::IntPtr));
  if (count == 0) return addresses;
  il.loadInt32(static_cast<int32_t>(count * sizeof(void*))).emit(Opcode::ConvU).emit(Opcode::Localloc);
  il.storeLocal(addresses);
  for (size_t i = 0; i < count; ++i) {
    il.loadLocal(addresses).loadInt32(static_cast<int32_t>(i * sizeof(void*))).emit(Opcode::ConvU).emit(Opcode::Add);
    il.loadArgumentAddress(i + 1).emit(Opcode::ConvU).emit(Opcode::StindI);
  }
  return addresses;
}

ProxyClass& makeProxyClass(vm::Thread& thread, types::Type& contract) {
  if (!contract.isInterface()) fail(ErrorKind::Argument, "{} is not an interface", contract.displayName());
  if (!isPublic(contract)) fail(ErrorKind::Argument, "the interface {} is not public", contract.displayName());
  std::vector<MethodPlan> methods = planMethods(interfacesOf(contract));
  const std::string name =
      fmt::format("{}.{}", kProxyNamespace, ++thread.runtime().extension<ProxyAssemblyCount>().value);
  types::Assembly& assembly = contract.loadContext().loadBytes(writeProxyImage(name, contract, methods));
  types::Type* type = assembly.findType(kProxyNamespace, kProxyClassName);
  CILBRIDGE_CHECK(type != nullptr, "a proxy's image lacks its class");
  return vm::extensionsOf(thread, *type).get<ProxyClass>(contract, type->load(), std::move(methods));
}

}  // namespace

ProxyClass::ProxyClass(types::Type& contract, types::Type& type, std::vector<MethodPlan> methods)
    : contract_(contract), type_(type), channel_(vm::fieldNamed(type, kChannelField)), methods_(std::move(methods)) {}

ProxyClass& ProxyClass::forContract(vm::Thread& thread, types::Type& contract) {
  vm::Extensions& extensions = vm::extensionsOf(thread, contract);
  if (const auto* known = extensions.find<KnownProxy>()) return known->proxyClass;
  return extensions.get<KnownProxy>(makeProxyClass(thread, contract)).proxyClass;
}

ProxyClass* ProxyClass::find(vm::Thread& thread, types::Type& type) {
  return type.nameSpace() == kProxyNamespace ? vm::extensionsOf(thread, type).find<ProxyClass>() : nullptr;
}

gc::Object* ProxyClass::instantiate(vm::Thread& thread, gc::Object* channel) const {
  const vm::Root kept(thread, channel);
  gc::Object* proxy = vm::allocateObject(thread, type_);
  vm::setReference(thread, proxy, channel_, kept);
  return proxy;
}

gc::Object* ProxyClass::channelOf(gc::Object* proxy) const { return vm::getReference(proxy, channel_); }

std::unique_ptr<vm::IlSource> ProxyClass::bodyFor(vm::Thread& thread, types::Method& method) const {
  const MethodPlan& plan = methods_.at(method.token().row() - 1);
  vm::IlBuilder il(thread);
  if (!plan.obstacle.empty()) {
    return il.loadPointer(&plan).callRuntime<refuseCall>().emit(Opcode::Ldnull).emit(Opcode::Throw).finish();
  }
  const auto arguments = emitArgumentAddresses(il, plan.parameters.types.size());
  il.loadArgument(0).emit(Opcode::Ldfld, channel_).loadPointer(&contract_).loadPointer(&plan).loadLocal(arguments);
  if (plan.results.types.empty()) {
    il.loadPointer(nullptr).callRuntime<callRemotely>();
  } else {
    const auto result = il.addLocal(*plan.results.types.front());
    il.loadLocalAddress(result).emit(Opcode::ConvU).callRuntime<callRemotely>().loadLocal(result);
  }
  return il.emit(Opcode::Ret).finish();
}

}  // namespace cilbridge::remoting
