#include "interop/remoting/proxies/endpoints.h"

#include "interop/remoting/proxies/served_object.h"
#include "interop/remoting/rpc/client.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

// Asking for the Endpoints themselves would start their thread.
struct EndpointsExist {
  std::atomic<bool> value;
};

}  // namespace

// A worker is attached to the runtime only while it has calls to serve, so that an idle one never holds up a shutdown.
Endpoints::Endpoints(vm::Runtime& runtime) : reactor_([&runtime] { vm::Thread::detachCurrent(runtime); }) {
  runtime.extension<EndpointsExist>().value = true;
}

Endpoints::~Endpoints() {
  for (const auto& client : clients_) rpc::disconnect(client);
}

void Endpoints::closeAll(vm::Thread& thread) {
  if (!thread.runtime().extension<EndpointsExist>().value) return;
  Endpoints& endpoints = of(thread);
  const vm::NativeScope waiting(thread);
  std::unique_lock lock(endpoints.mutex_);
  const auto clients = std::exchange(endpoints.clients_, {});
  const auto servers = std::exchange(endpoints.servers_, {});
  lock.unlock();
  for (const auto& client : clients) rpc::disconnect(client);
  for (const auto& known : servers) {
    if (const auto server = known.lock()) server->stop();
  }
}

gc::Object* Endpoints::connect(vm::Thread& thread, types::Type& contract, const rpc::Address& address,
                               const rpc::Credentials& credentials, std::shared_ptr<Terms> terms) {
  Contract::of(thread, contract);  // a wrong type is the first thing to report
  const vm::Root typeHolder(thread, terms->holdTypes(thread, gc::HandleKind::WeakTrackResurrection));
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
  terms->holdTypes(thread, gc::HandleKind::Strong);
  const auto makeService = [&runtime, terms = std::move(terms), handle, hash, contracts] {
    return std::make_shared<Session>(runtime, terms)->serve(handle, hash, contracts);
  };
  const vm::NativeScope waiting(thread);
  const auto server = std::make_shared<rpc::Server>(reactor_, std::move(listener), makeService, credentials);
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(servers_, [](const auto& known) { return known.expired(); });
    servers_.push_back(server);
  }
  return keep(server);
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
