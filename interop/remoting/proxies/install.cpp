// The bodies of Cilbridge.Native's methods, and the hook for those of proxies.

#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/proxy_class.h"
#include "interop/remoting/proxies/remoting.h"
#include "interop/remoting/proxies/served_object.h"
#include "metadata/assembly_name.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/roots.h"

namespace cilbridge::remoting {
namespace {

gc::Object* nativeMakeProxy(vm::Thread& thread, gc::Object* contract, gc::Object* channel) {
  const vm::Root kept(thread, channel);
  const ProxyClass& proxyClass = ProxyClass::forContract(thread, vm::typeOfMirror(thread, contract));
  return proxyClass.instantiate(thread, kept);
}

gc::Object* nativeChannelOf(vm::Thread& thread, gc::Object* object) {
  const ProxyClass* proxyClass = ProxyClass::find(thread, vm::typeOf(object));
  return proxyClass != nullptr ? proxyClass->channelOf(object) : nullptr;
}

rpc::Client* nativeConnect(vm::Thread& thread, gc::Object* address, types::Module* library) {
  try {
    return &Endpoints::of(thread).connect(thread, vm::StringView(address).utf8());
  } catch (const rpc::Failure& failure) {
    vm::throwManaged(thread, makeRemoteException(thread, *library, failure));
  }
}

void nativeDisconnect(vm::Thread& thread, rpc::Client* client) {
  const vm::NativeScope waiting(thread);
  client->close();
}

rpc::Server* nativeListen(vm::Thread& thread, gc::Object* target, gc::Object* address, types::Module* library) {
  const std::string where = vm::StringView(address).utf8();
  auto service = std::make_shared<ServedObject>(thread, target);
  try {
    return &Endpoints::of(thread).listen(thread, where, std::move(service));
  } catch (const rpc::Failure& failure) {
    vm::throwManaged(thread, makeRemoteException(thread, *library, failure));
  }
}

void nativeRelease(vm::Thread& thread, void* endpoint) { Endpoints::of(thread).release(thread, endpoint); }

bool isNativeClass(const types::Type& type) {
  return type.name() == "Native" && type.nameSpace() == "Cilbridge" &&
         type.module()->assembly().name().name == "Cilbridge";
}

std::unique_ptr<vm::IlSource> nativeBodyFor(vm::Thread& thread, types::Method& method) {
  vm::IlBuilder il(thread);
  il.loadArguments(0, method.signature().parameters.size());
  const std::string_view name = method.name();
  if (name == "MakeProxy") {
    il.callRuntime<nativeMakeProxy>();
  } else if (name == "ChannelOf") {
    il.callRuntime<nativeChannelOf>();
  } else if (name == "Connect") {
    il.loadPointer(method.module()).callRuntime<nativeConnect>();
  } else if (name == "Disconnect") {
    il.callRuntime<nativeDisconnect>();
  } else if (name == "Listen") {
    il.loadPointer(method.module()).callRuntime<nativeListen>();
  } else if (name == "Release") {
    il.callRuntime<nativeRelease>();
  } else {
    return nullptr;
  }
  return il.emit(metadata::Opcode::Ret).finish();
}

class RemotingBodies final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.kind() != types::MethodKind::Defined) return nullptr;
    if (method.isInternalCall()) {
      const ProxyClass* proxyClass = ProxyClass::find(thread, method.owner());
      return proxyClass != nullptr ? proxyClass->bodyFor(thread, method) : nullptr;
    }
    return isNativeClass(method.owner()) ? nativeBodyFor(thread, method) : nullptr;
  }
};

}  // namespace

void install(vm::Runtime& runtime) { runtime.addBodyProvider(std::make_unique<RemotingBodies>()); }

}  // namespace cilbridge::remoting
