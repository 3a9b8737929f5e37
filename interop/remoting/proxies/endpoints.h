#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "interop/remoting/rpc/client.h"
#include "interop/remoting/rpc/reactor.h"
#include "interop/remoting/rpc/server.h"

namespace cilbridge::vm {
class Runtime;
class Thread;
}  // namespace cilbridge::vm

namespace cilbridge::remoting {

// A runtime's clients and servers, which end with it at the latest. Callers are in managed mode; it leaves that mode
// whenever it may wait.
class Endpoints {
 public:
  explicit Endpoints(vm::Runtime& runtime);
  static Endpoints& of(vm::Thread& thread);

  // These two throw Error for a bad address, and rpc::Failure for one that does not work.
  rpc::Client& connect(vm::Thread& thread, const std::string& address);
  rpc::Server& listen(vm::Thread& thread, const std::string& address, std::shared_ptr<rpc::Service> service);

  // Ends and destroys what one of them returned.
  void release(vm::Thread& thread, const void* endpoint);

 private:
  template <class T>
  T& keep(std::shared_ptr<T> endpoint);

  rpc::Reactor reactor_;
  std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<void>> endpoints_;
};

}  // namespace cilbridge::remoting
