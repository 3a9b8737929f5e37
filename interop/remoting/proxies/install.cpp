// The bodies of Cilbridge.Native's methods, and the hook for those of proxies.

#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/exception_types.h"
#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/incoming_call.h"
#include "interop/remoting/proxies/proxy_class.h"
#include "interop/remoting/proxies/remoting.h"
#include "interop/remoting/serialization/library.h"
#include "interop/remoting/serialization/stored.h"
#include "metadata/assembly_name.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/mirrors.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

std::string textOf(gc::Object* string) { return string != nullptr ? vm::StringView(string).utf8() : std::string(); }

std::optional<std::chrono::milliseconds> timeoutOf(int64_t milliseconds) {
  return milliseconds < 0 ? std::nullopt : std::optional(std::chrono::milliseconds(milliseconds));
}

// A Cilbridge.RemoteOptions and an address, read before anything can move them.
struct EndpointOptions {
  EndpointOptions(vm::Thread& thread, gc::Object* addressText, gc::Object* options)
      : address(textOf(addressText)),
        credentials(rpc::Credentials{
            textOf(vm::getReference(options, "token")), textOf(vm::getReference(options, "certificateFile")),
            textOf(vm::getReference(options, "keyFile")), textOf(vm::getReference(options, "authorityFile"))}
                        .withEnvironment()),
        registered(typesOfMirrors(thread, vm::getReference(options, "allowedTypes"))),
        timeout(timeoutOf(vm::fieldOf<int64_t>(options, "timeoutMilliseconds"))) {}

  std::shared_ptr<Terms> termsFor(types::TypeList roots) const {
    auto terms = std::make_shared<Terms>(roots, registered);
    terms->timeout = timeout;
    return terms;
  }

  std::string address;
  rpc::Credentials credentials;
  std::vector<types::Type*> registered;
  std::optional<std::chrono::milliseconds> timeout;
};

template <class Open>
auto withManagedErrors(vm::Thread& thread, Open open) {
  try {
    return open();
  } catch (const rpc::AddressError& error) {
    throw Error(ErrorKind::Argument, error.what());
  } catch (const rpc::Failure& failure) {
    vm::throwManaged(thread, exceptionFor(thread, failure));
  }
}

gc::Object* nativeConnect(vm::Thread& thread, gc::Object* contract, gc::Object* address, gc::Object* options) {
  const EndpointOptions given(thread, address, options);
  const std::array roots{&vm::typeOfMirror(thread, contract)};
  return withManagedErrors(thread, [&] {
    return Endpoints::of(thread).connect(thread, *roots[0], rpc::Address::parse(given.address), given.credentials,
                                         given.termsFor(roots));
  });
}

rpc::Server* nativeListen(vm::Thread& thread, gc::Object* target, gc::Object* address, gc::Object* options) {
  const EndpointOptions given(thread, address, options);
  const vm::Root kept(thread, target);
  const std::shared_ptr<Terms> terms = given.termsFor(servedContractsOf(vm::typeOf(kept)));
  return withManagedErrors(thread, [&] {
    std::unique_ptr<rpc::Listener> listener;
    {
      const vm::NativeScope waiting(thread);
      listener = std::make_unique<rpc::Listener>(rpc::Address::parse(given.address));
    }
    return &Endpoints::of(thread).serve(thread, kept, std::move(listener), given.credentials, terms);
  });
}

gc::Object* nativeAddressOf(vm::Thread& thread, rpc::Server* server) {
  return vm::makeString(thread, server->address().toString());
}

void nativeRelease(vm::Thread& thread, void* kept) { Endpoints::of(thread).release(thread, kept); }

rpc::Import* nativeIdentityOf(vm::Thread& /*thread*/, ProxyState* state) { return state->import.get(); }

void nativeDisconnect(vm::Thread& thread, ProxyState* state) {
  const vm::NativeScope waiting(thread);
  state->import->disconnect();
}

void nativeCancel(vm::Thread& thread, ProxyState* state, uint64_t handle) {
  const vm::NativeScope waiting(thread);
  state->import->cancel(handle);
}

gc::Object* nativeWithTimeout(vm::Thread& thread, ProxyState* original, int64_t milliseconds) {
  const auto state = std::make_shared<ProxyState>(original->session, original->import, original->contract);
  state->timeout = timeoutOf(milliseconds);
  return makeProxy(thread, state);
}

void nativeRemoveHandler(vm::Thread& thread, gc::Object* source, types::Method* remover, gc::Object* handler) {
  const vm::Root keptSource(thread, source);
  const vm::Root keptHandler(thread, handler);
  const void* entry = vm::resolveVirtualEntry(thread, source, *remover);
  vm::callEntry(thread, entry, {vm::detail::toWord(keptSource), vm::detail::toWord(keptHandler)},
                vm::OnException::Propagate);
}

gc::Object* nativeFindException(vm::Thread& thread, const std::vector<types::Type*>* contracts, gc::Object* assembly,
                                gc::Object* name) {
  types::Type* type = findAllowedException(thread.runtime(), *contracts, textOf(assembly), textOf(name));
  return type != nullptr ? vm::runtimeTypeOf(thread, *type) : nullptr;
}

template <auto function>
void emitCallTo(vm::IlBuilder& il) {
  il.callRuntime<function>();
}

constexpr auto kNativeMethods = std::to_array<std::pair<std::string_view, void (*)(vm::IlBuilder&)>>({
    {"Serialize", emitCallTo<serializeGraph>},
    {"Deserialize", emitCallTo<deserializeGraph>},
    {"Connect", emitCallTo<nativeConnect>},
    {"Listen", emitCallTo<nativeListen>},
    {"AddressOf", emitCallTo<nativeAddressOf>},
    {"Release", emitCallTo<nativeRelease>},
    {"RemoteObjectOf", emitCallTo<remoteObjectOf>},
    {"IdentityOf", emitCallTo<nativeIdentityOf>},
    {"Disconnect", emitCallTo<nativeDisconnect>},
    {"Cancel", emitCallTo<nativeCancel>},
    {"WithTimeout", emitCallTo<nativeWithTimeout>},
    {"Finish", emitCallTo<finishCall>},
    {"RemoveHandler", emitCallTo<nativeRemoveHandler>},
    {"FindException", emitCallTo<nativeFindException>},
});

bool isNativeClass(const types::Type& type) {
  return type.name() == "Native" && type.nameSpace() == kLibraryName &&
         type.module()->assembly().name().name == kLibraryName;
}

class RemotingBodies final : public vm::BodyProvider {
 public:
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) override {
    if (method.kind() != types::MethodKind::Defined) return nullptr;
    if (!isNativeClass(method.owner())) return proxyBodyFor(thread, method);
    for (const auto& [name, emitCall] : kNativeMethods) {
      if (name != method.name()) continue;
      vm::IlBuilder il(thread);
      emitCall(il.loadArguments(0, method.signature().parameters.size()));
      return il.emit(metadata::Opcode::Ret).finish();
    }
    return nullptr;
  }
};

}  // namespace

void install(vm::Runtime& runtime) { runtime.addBodyProvider(std::make_unique<RemotingBodies>()); }

}  // namespace cilbridge::remoting
