#include "interop/remoting/proxies/served_object.h"

#include "interop/remoting/proxies/faults.h"
#include "interop/remoting/proxies/values.h"
#include "metadata/error.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/dispatch.h"
#include "runtime/vm/exceptions.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {
namespace {

std::unordered_map<uint64_t, MethodPlan> reachableMethodsOf(types::Type& type) {
  std::vector<types::Type*> interfaces = interfacesOf(type);
  std::erase_if(interfaces, [](types::Type* interface) { return !isPublic(*interface); });
  if (interfaces.empty()) {
    fail(ErrorKind::Argument, "{} cannot be served: it implements no public interface", type.displayName());
  }
  std::unordered_map<uint64_t, MethodPlan> methods;
  for (MethodPlan& plan : planMethods(interfaces)) {
    const uint64_t id = plan.interfaceId;
    if (plan.obstacle.empty()) methods.emplace(id, std::move(plan));
  }
  return methods;
}

}  // namespace

ServedObject::ServedObject(vm::Thread& thread, gc::Object* object) : runtime_(thread.runtime()) {
  const vm::Root kept(thread, object);  // planning binds assemblies, which may run managed code
  methods_ = reachableMethodsOf(vm::typeOf(kept));
  object_ = runtime_.heap().handles().allocate(gc::HandleKind::Strong, kept);
}

ServedObject::~ServedObject() { runtime_.heap().handles().free(object_); }

void ServedObject::dispatch(rpc::MethodId method, capnp::AnyPointer::Reader params,
                            capnp::AnyPointer::Builder results) {
  const auto found = methods_.find(method.interfaceId);
  if (found == methods_.end() || method.ordinal != 0) {
    throw rpc::Failure(rpc::FailureKind::Unimplemented, "the served object has no such method");
  }
  const vm::RuntimeScope scope(runtime_);
  try {
    invoke(scope.thread(), found->second, params, results);
  } catch (const vm::ManagedException& exception) {
    throw describeException(scope.thread(), exception.object());
  }
}

void ServedObject::invoke(vm::Thread& thread, const MethodPlan& plan, capnp::AnyPointer::Reader params,
                          capnp::AnyPointer::Builder results) {
  ValueSlots arguments(thread, plan.parameters);
  ValueSlots result(thread, plan.results);
  readStruct(thread, plan.parameters, params, arguments.addresses());

  types::Method& target = vm::resolveVirtual(thread, gc::HandleTable::get(object_), *plan.method);
  gc::Object* object = gc::HandleTable::get(object_);
  void* self = target.owner().isValueType() ? static_cast<void*>(vm::dataOf(object)) : object;
  vm::invoke(thread, target, self, arguments.addresses(), plan.results.types.empty() ? nullptr : *result.addresses());

  writeStruct(plan.results, result.addresses(), results);
}

}  // namespace cilbridge::remoting
