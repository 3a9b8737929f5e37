#include "interop/remoting/proxies/endpoints.h"

#include "interop/remoting/proxies/served_object.h"
#include "interop/remoting/rpc/client.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {

// A worker is attached to the runtime only while it has calls to serve, so that an idle one never holds up a shutdown.
Endpoints::Endpoints(vm::Runtime& runtime) : reactor_([&runtime] { vm::Thread::detachCurrent(runtime); }) {}

Endpoints::~Endpoints() {
  for (const auto& client : clients_) rpc::disconnect(client);
}

gc::Object* Endpoints::connect(vm::Thread& thread, types::Type& contract, const rpc::Address& address,
                               const rpc::Credentials& credentials, std::shared_ptr<Terms> terms) {
  Contract::of(thread, contract);  // a wrong type is the first thing to report
  rpc::Capability root;
  {
    const vm::NativeScope waiting(thread);
    root.remote = rpc::connect(reactor_, address, credentials);
    const std::lock_guard lock(mutex_);
    std::erase_if(clients_, [](const auto& client) { return client.expired(); });
    clients_.push_back(root.remote->connection());
  }
  return std::make_shared<Session>(thread.runtime(), std::move(terms))->receive(thread, root, contract);
}

rpc::Server& Endpoints::serve(vm::Thread& thread, gc::Object* object, std::unique_ptr<rpc::Listener> listener,
                              const rpc::Credentials& credentials, std::shared_ptr<Terms> terms) {
  vm::Runtime& runtime = thread.runtime();
  const auto handle = std::make_shared<ObjectHandle>(runtime, object);
  const int32_t hash = Session::exportHashOf(thread, object);
  std::vector<const Contract*> contracts;
  for (types::Type* type : servedContractsOf(vm::typeOf(object))) contracts.push_back(&Contract::of(thread, *type));
  const auto makeService = [&runtime, terms = std::move(terms), handle, hash, contracts] {
    return std::make_shared<Session>(runtime, terms)->serve(handle, hash, contracts);
  };
  const vm::NativeScope waiting(thread);
  return keep(std::make_shared<rpc::Server>(reactor_, std::move(listener), makeService, credentials));
}

void Endpoints::release(vm::Thread& thread, const void* kept) {
  const vm::NativeScope waiting(thread);
  std::unique_lock lock(mutex_);
  const auto removed = kept_.extract(kept);
  lock.unlock();  // a server drains as it is destroyed
}

size_t Endpoints::size() {
  const std::lock_guard lock(mutex_);
  return kept_.size();
}

}  // namespace cilbridge::remoting
