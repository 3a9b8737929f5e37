#pragma once

#include <memory>
#include <vector>

#include "interop/remoting/proxies/contract.h"
#include "runtime/vm/il_source.h"
#include "runtime/vm/thread.h"

namespace cilbridge::remoting {

// The class whose instances stand for a remote object behind one interface. Each holds a Cilbridge.Channel.
class ProxyClass {
 public:
  ProxyClass(types::Type& contract, types::Type& type, std::vector<MethodPlan> methods);

  // Made on first use, in the interface's load context. Throws Error if the type is not a public interface.
  static ProxyClass& forContract(vm::Thread& thread, types::Type& contract);
  static ProxyClass* find(vm::Thread& thread, types::Type& type);  // null if the type is not a proxy class

  gc::Object* instantiate(vm::Thread& thread, gc::Object* channel) const;
  gc::Object* channelOf(gc::Object* proxy) const;
  std::unique_ptr<vm::IlSource> bodyFor(vm::Thread& thread, types::Method& method) const;

 private:
  types::Type& contract_;
  types::Type& type_;
  types::Field& channel_;
  std::vector<MethodPlan> methods_;  // by MethodDef row
};

}  // namespace cilbridge::remoting
