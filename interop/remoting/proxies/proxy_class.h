#pragma once

#include "interop/remoting/proxies/session.h"
#include "runtime/vm/il_source.h"

// The objects that stand for remote ones. Each has a Cilbridge.RemoteObject, which owns its ProxyState:
// - for an interface, the proxy is one, of a generated class;
// - for a delegate, that is the target of a delegate to a stub;
// - for a MarshalByRefObject, the proxy is a blank instance with a mark in its header, for which each of the class's
//   methods looks first. So methods need not be virtual, and the class may be sealed.
namespace cilbridge::remoting {

gc::Object* makeProxy(vm::Thread& thread, const std::shared_ptr<ProxyState>& state);

// Null if the object is not a proxy. The state lasts as long as the proxy is kept alive.
gc::Object* remoteObjectOf(vm::Thread& thread, gc::Object* object);
ProxyState* proxyStateOf(vm::Thread& thread, gc::Object* object);

// For a method of a generated class or of a MarshalByRefObject; otherwise null.
std::unique_ptr<vm::IlSource> proxyBodyFor(vm::Thread& thread, types::Method& method);

}  // namespace cilbridge::remoting
