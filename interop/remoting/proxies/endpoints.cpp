#include "interop/remoting/proxies/endpoints.h"

#include "metadata/error.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/thread.h"

namespace cilbridge::remoting {
namespace {

rpc::Address parseAddress(const std::string& text) {
  try {
    return rpc::Address::parse(text);
  } catch (const rpc::AddressError& error) {
    throw Error(ErrorKind::Argument, error.what());
  }
}

}  // namespace

// A worker is attached to the runtime only while it has calls to serve, so that an idle one never holds up a shutdown.
Endpoints::Endpoints(vm::Runtime& runtime) : reactor_([&runtime] { vm::Thread::detachCurrent(runtime); }) {}

Endpoints& Endpoints::of(vm::Thread& thread) { return thread.runtime().extension<Endpoints>(); }

template <class T>
T& Endpoints::keep(std::shared_ptr<T> endpoint) {
  const std::lock_guard lock(mutex_);
  endpoints_.emplace(endpoint.get(), endpoint);
  return *endpoint;
}

rpc::Client& Endpoints::connect(vm::Thread& thread, const std::string& address) {
  const vm::NativeScope waiting(thread);
  return keep(std::make_shared<rpc::Client>(reactor_, parseAddress(address)));
}

rpc::Server& Endpoints::listen(vm::Thread& thread, const std::string& address, std::shared_ptr<rpc::Service> service) {
  const vm::NativeScope waiting(thread);
  return keep(std::make_shared<rpc::Server>(reactor_, parseAddress(address), std::move(service)));
}

void Endpoints::release(vm::Thread& thread, const void* endpoint) {
  const vm::NativeScope waiting(thread);
  std::unique_lock lock(mutex_);
  const auto removed = endpoints_.extract(endpoint);
  lock.unlock();  // a server drains as it is destroyed
}

}  // namespace cilbridge::remoting
