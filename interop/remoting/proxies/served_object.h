#pragma once

#include <unordered_map>

#include "gc/handles.h"
#include "interop/remoting/proxies/contract.h"
#include "interop/remoting/rpc/call.h"
#include "runtime/vm/runtime.h"

namespace cilbridge::remoting {

// Lets peers call an object through its public interfaces, and in no other way.
class ServedObject final : public rpc::Service {
 public:
  ServedObject(vm::Thread& thread, gc::Object* object);  // throws Error if it has no such interface
  ServedObject(const ServedObject&) = delete;
  ServedObject& operator=(const ServedObject&) = delete;
  ~ServedObject() override;

  void dispatch(rpc::MethodId method, capnp::AnyPointer::Reader params, capnp::AnyPointer::Builder results) override;

 private:
  void invoke(vm::Thread& thread, const MethodPlan& plan, capnp::AnyPointer::Reader params,
              capnp::AnyPointer::Builder results);

  vm::Runtime& runtime_;
  std::unordered_map<uint64_t, MethodPlan> methods_;
  gc::Handle object_ = nullptr;
};

}  // namespace cilbridge::remoting
