#include "interop/remoting/proxies/proxy_class.h"

#include <atomic>

#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/outgoing_call.h"
#include "interop/remoting/proxies/proxy_image.h"
#include "interop/remoting/serialization/library.h"
#include "metadata/error.h"
#include "runtime/types/virtual_methods.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/delegates.h"
#include "runtime/vm/il_builder.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/wrapping.h"

namespace cilbridge::remoting {
namespace {

using metadata::Opcode;

constexpr uint32_t kClassProxyMark = uint32_t{1} << 31;  // in the hash word; no identity hash has it

struct ProxyAssemblyCount {
  std::atomic<uint64_t> value = 0;
};

// Hangs from a generated class.
struct Implemented {
  explicit Implemented(std::vector<types::Method*> declared) : methods(std::move(declared)) {}
  std::vector<types::Method*> methods;  // by MethodDef row
};

// These hang from a contract.
struct ProxyType {
  explicit ProxyType(types::Type& made) : type(made) {}
  types::Type& type;
};
struct DelegateStub {
  explicit DelegateStub(types::Method& made) : method(made) {}
  types::Method& method;
};

bool isClassProxy(vm::Thread& /*thread*/, gc::Object* object) {
  return object != nullptr && (vm::hashWordOf(object).load(std::memory_order_relaxed) & kClassProxyMark) != 0;
}

// Gives callRemotely the address of each value. A byref may point into the heap, so its value goes through a local.
void emitRemoteCall(vm::IlBuilder& il, types::Method& declared, const types::Signature& signature) {
  const size_t count = signature.parameters.size();
  const auto addresses = il.addLocal(il.core(types::CoreType::IntPtr));
  const auto loadCell = [&](size_t index) -> vm::IlBuilder& {
    return il.loadLocal(addresses)
        .loadInt32(static_cast<int32_t>(index * sizeof(void*)))
        .emit(Opcode::ConvU)
        .emit(Opcode::Add);
  };
  il.loadInt32(static_cast<int32_t>((count + 1) * sizeof(void*)))
      .emit(Opcode::ConvU)
      .emit(Opcode::Localloc)
      .storeLocal(addresses);

  std::vector<std::pair<size_t, vm::IlBuilder::Local>> outputs;
  for (size_t i = 0; i < count; ++i) {
    types::Type& type = *signature.parameters[i];
    if (type.kind() != types::TypeKind::ByRef) {
      loadCell(i).loadArgumentAddress(i + 1).emit(Opcode::ConvU).emit(Opcode::StindI);
    } else if (!type.element()->isTypeDesc()) {
      const auto copy = il.addLocal(*type.element());
      const Direction direction = directionOf(declared, i);
      if (direction != Direction::Out) il.loadArgument(i + 1).emit(Opcode::Ldobj, *type.element()).storeLocal(copy);
      if (direction != Direction::In) outputs.emplace_back(i, copy);
      loadCell(i).loadLocalAddress(copy).emit(Opcode::ConvU).emit(Opcode::StindI);
    }
  }
  std::optional<vm::IlBuilder::Local> result;
  if (signature.returnType->storage() != types::Storage::Void) result = il.addLocal(*signature.returnType);
  if (result && signature.returnType->kind() != types::TypeKind::ByRef) {
    loadCell(count).loadLocalAddress(*result).emit(Opcode::ConvU).emit(Opcode::StindI);
  }

  il.loadArgument(0).loadPointer(&declared).loadLocal(addresses).callRuntime<callRemotely>();
  for (const auto& [index, copy] : outputs) {
    il.loadArgument(index + 1).loadLocal(copy).emit(Opcode::Stobj, *signature.parameters[index]->element());
  }
  if (result) il.loadLocal(*result);
  il.emit(Opcode::Ret);
}

types::Type& generateClass(vm::Thread& thread, const Contract& contract) {
  types::Type& type = contract.type();
  std::vector<types::Method*> methods;
  for (const MethodPlan* plan : contract.methods()) {
    types::Method& method = *plan->method;
    const bool isLeftAbstract = !type.isInterface() && method.isAbstract() && !method.owner().isInterface() &&
                                types::findImplementation(type, method) == nullptr;
    if (type.isInterface() || isLeftAbstract) methods.push_back(&method);
  }
  const std::string name =
      fmt::format("{}.{}", kProxyNamespace, ++thread.runtime().extension<ProxyAssemblyCount>().value);
  const Bytes image = type.isInterface()
                          ? writeProxyImage(name, *Library::of(thread).remoteObject, interfacesOf(type), methods)
                          : writeProxyImage(name, type, {}, methods);
  types::Type* generated = type.loadContext().loadBytes(image).findType(kProxyNamespace, kProxyClassName);
  CILBRIDGE_CHECK(generated != nullptr, "a proxy's image lacks its class");
  vm::extensionsOf(thread, *generated).get<Implemented>(std::move(methods));
  return generated->load();
}

types::Type& proxyTypeOf(vm::Thread& thread, const Contract& contract) {
  if (!contract.type().isInterface() && !contract.type().isAbstract()) return contract.type();
  vm::Extensions& extensions = vm::extensionsOf(thread, contract.type());
  if (const auto* known = extensions.find<ProxyType>()) return known->type;
  return extensions.get<ProxyType>(generateClass(thread, contract)).type;
}

types::Method& delegateStubOf(vm::Thread& thread, types::Type& delegateType) {
  vm::Extensions& extensions = vm::extensionsOf(thread, delegateType);
  if (const auto* known = extensions.find<DelegateStub>()) return known->method;
  types::Method& invoke = vm::invokeMethodOf(delegateType);
  vm::IlBuilder il(thread);
  emitRemoteCall(il, invoke, invoke.signature());
  types::Type& owner = *Library::of(thread).remoteObject;
  return extensions.get<DelegateStub>(il.finishMethod(owner, "Invoke", invoke.signature(), &delegateType.loadContext()))
      .method;
}

// An explicit implementation is private, but the interface's method is not.
types::Method& publicFaceOf(types::Method& method) {
  if (isPublic(method) || !method.isVirtual()) return method;
  for (types::Type* interface : method.owner().interfaces()) {
    for (types::Method* declared : interface->methods()) {
      const bool isCandidate = declared->isVirtual() && !declared->isStatic() && declared->methodArguments().empty();
      if (isCandidate && types::findImplementation(method.owner(), *declared) == &method) return *declared;
    }
  }
  return method;
}

std::unique_ptr<vm::IlSource> guardedBodyOf(vm::Thread& thread, types::Method& method) {
  vm::IlBuilder remote(thread);
  emitRemoteCall(remote, publicFaceOf(method), method.signature());
  types::Method& remoteHalf =
      remote.finishMethod(method.owner(), method.name(), method.signature(), &method.loadContext());
  types::Method& localHalf = vm::wrapOwnBody(thread, method);

  const size_t count = method.signature().parameters.size() + 1;
  vm::IlBuilder il(thread);
  const auto isProxy = il.makeLabel();
  il.loadArgument(0).callRuntime<isClassProxy>().emit(Opcode::Brtrue, isProxy);
  il.loadArguments(0, count).emit(Opcode::Call, localHalf).emit(Opcode::Ret);
  return il.bind(isProxy).loadArguments(0, count).emit(Opcode::Call, remoteHalf).emit(Opcode::Ret).finish();
}

}  // namespace

gc::Object* makeProxy(vm::Thread& thread, const std::shared_ptr<ProxyState>& state) {
  const Library& library = Library::of(thread);
  types::Type& contract = state->contract.type();
  vm::call(thread, *library.countProxy, Endpoints::of(thread).size());
  vm::Root remote(thread, vm::allocateObject(thread, contract.isInterface() ? proxyTypeOf(thread, state->contract)
                                                                            : *library.remoteObject));
  vm::fieldOf<ProxyState*>(remote, *library.state) = &Endpoints::of(thread).keep(state);
  if (gc::Object* holder = state->session->terms().typeHolder()) vm::setReference(thread, remote, "typeHolder", holder);

  vm::Root proxy(thread, remote);
  if (contract.isDelegate()) {
    types::Method& stub = delegateStubOf(thread, contract);
    proxy.set(vm::allocateObject(thread, contract));
    vm::bindClosedDelegate(thread, proxy, remote, stub);
    vm::setReference(thread, remote, "handler", proxy);
  } else if (!contract.isInterface()) {
    proxy.set(vm::allocateObject(thread, proxyTypeOf(thread, state->contract)));
    vm::hashWordOf(proxy) = static_cast<uint32_t>(vm::identityHashOf(thread, proxy)) | kClassProxyMark;
    types::Method& attach = libraryMethod(*library.remoteObject, "AttachTo");
    vm::call(thread, attach, remote, proxy);
  }
  state->proxy.emplace(thread.runtime(), proxy, gc::HandleKind::Weak);
  return proxy;
}

gc::Object* remoteObjectOf(vm::Thread& thread, gc::Object* object) {
  const vm::Root kept(thread, object);
  types::Type* remoteObject = Library::of(thread).remoteObject;
  types::Type& type = vm::typeOf(kept);
  if (&type == remoteObject || type.baseType() == remoteObject) return kept;
  if (isClassProxy(thread, kept)) {
    types::Method& attachedTo = libraryMethod(*remoteObject, "AttachedTo");
    return vm::call<gc::Object*>(thread, attachedTo, kept);
  }
  gc::Object* target = type.isDelegate() ? vm::getReference(kept, "_target") : nullptr;
  return target != nullptr && &vm::typeOf(target) == remoteObject ? target : nullptr;
}

ProxyState* proxyStateOf(vm::Thread& thread, gc::Object* object) {
  gc::Object* remote = remoteObjectOf(thread, object);
  return remote != nullptr ? vm::fieldOf<ProxyState*>(remote, *Library::of(thread).state) : nullptr;
}

std::unique_ptr<vm::IlSource> proxyBodyFor(vm::Thread& thread, types::Method& method) {
  types::Type& owner = method.owner();
  if (method.isStatic() || method.isConstructor() || isFrameworkType(owner)) return nullptr;
  if (method.hasBody()) {
    const bool isGuarded = isMarshalByRef(owner) && method.signature().convention == types::Convention::Managed;
    return isGuarded ? guardedBodyOf(thread, method) : nullptr;
  }
  const auto* implemented = vm::extensionsOf(thread, owner).find<Implemented>();
  if (implemented == nullptr) return nullptr;
  vm::IlBuilder il(thread);
  emitRemoteCall(il, *implemented->methods.at(method.token().row() - 1), method.signature());
  return il.finish();
}

}  // namespace cilbridge::remoting
