#pragma once

#include <mutex>
#include <unordered_map>

#include "interop/remoting/proxies/session.h"
#include "interop/remoting/rpc/reactor.h"
#include "interop/remoting/rpc/server.h"

namespace cilbridge::remoting {

// A runtime's connections and servers, and the native objects that managed ones own. All end with it at the latest.
// Callers are in managed mode; it leaves that mode whenever it may wait.
class Endpoints {
 public:
  explicit Endpoints(vm::Runtime& runtime);
  Endpoints(const Endpoints&) = delete;
  Endpoints& operator=(const Endpoints&) = delete;
  ~Endpoints();
  static Endpoints& of(vm::Thread& thread) { return thread.runtime().extension<Endpoints>(); }

  // Closes the connections and stops the servers of a runtime that is ending, which fails the calls that wait.
  static void closeAll(vm::Thread& thread);

  rpc::Reactor& reactor() { return reactor_; }

  // These two throw rpc::AddressError, and rpc::Failure for an address that does not work.
  gc::Object* connect(vm::Thread& thread, types::Type& contract, const rpc::Address& address,
                      const rpc::Credentials& credentials, std::shared_ptr<Terms> terms);
  rpc::Server& serve(vm::Thread& thread, gc::Object* object, std::unique_ptr<rpc::Listener> listener,
                     const rpc::Credentials& credentials, std::shared_ptr<Terms> terms);

  template <class T>
  T& keep(const std::shared_ptr<T>& object) {
    const std::lock_guard lock(mutex_);
    kept_.emplace(object.get(), object);
    return *object;
  }
  void release(vm::Thread& thread, const void* kept);
  size_t size();

 private:
  rpc::Reactor reactor_;
  std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<void>> kept_;
  std::vector<std::weak_ptr<rpc::Connection>> clients_;
  std::vector<std::weak_ptr<rpc::Server>> servers_;
};

}  // namespace cilbridge::remoting
