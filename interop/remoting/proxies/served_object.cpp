#include "interop/remoting/proxies/served_object.h"

#include <algorithm>

#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/encoding/interface_ids.h"
#include "interop/remoting/proxies/describing.h"
#include "interop/remoting/proxies/endpoints.h"
#include "interop/remoting/proxies/incoming_call.h"
#include "interop/remoting/serialization/library.h"
#include "runtime/vm/calls.h"
#include "runtime/vm/objects.h"

namespace cilbridge::remoting {

ServedObject::~ServedObject() {
  {
    const std::lock_guard lock(session_->mutex_);
    const auto [first, last] = session_->served_.equal_range(hash_);
    session_->served_.erase(std::find_if(first, last, [this](const auto& entry) { return entry.second == this; }));
  }
  vm::Runtime& runtime = session_->runtime();
  if (!isCursor_ || runtime.isShuttingDown()) return;
  runtime.extension<Endpoints>().reactor().workers().post([&runtime, cursor = object_] {
    runInRuntime(runtime, [&](vm::Thread& thread) {
      types::Method& abandon = libraryMethod(*Library::of(thread).cursor, "Abandon");
      vm::call(thread, abandon, cursor->get());
    });
  });
}

std::vector<const Contract*> ServedObject::contracts() const {
  const std::lock_guard lock(session_->mutex_);
  return contracts_;
}

const MethodPlan& ServedObject::findMethod(vm::Thread& thread, rpc::MethodId method) const {
  if (method.ordinal == 0) {
    {
      const std::lock_guard lock(session_->mutex_);
      for (const Contract* contract : contracts_) {
        if (const MethodPlan* plan = contract->find(method.interfaceId)) return *plan;
      }
    }
    for (const Contract* contract : contracts()) {
      const MethodPlan* plan = findBySchemaId(thread, *contract, method.interfaceId);
      if (plan == nullptr) continue;
      session_->setAudience(Audience::Stock);
      return *plan;
    }
  }
  throw rpc::Failure(rpc::FailureKind::Unimplemented, "the served object has no such method");
}

void ServedObject::describe(vm::Thread& thread, rpc::Call& call) const {
  std::vector<types::Type*> types;
  for (const Contract* contract : contracts()) types.push_back(&contract->type());
  session_->setAudience(Audience::Described);
  const std::string name = types.size() == 1 ? types.front()->displayName() : "Service";
  ObjectList anchors(thread);
  const std::string text = toJson(describeService(thread, name, types, session_->written(anchors)));
  const vm::NativeScope sending(thread);
  encoding::Encoder results(rpc::Limits().messageBytes);
  results.addText(results.addStruct(encoding::Encoder::kRoot, {0, 1}), text);
  call.reply({std::move(results).finish()});
}

void ServedObject::dispatch(const std::shared_ptr<rpc::Call>& call) {
  if (session_->runtime().isShuttingDown()) throw vm::ShutdownRequested();
  const vm::RuntimeScope scope(session_->runtime());
  if (call->method.interfaceId == encoding::kDescribeInterfaceId) return describe(scope.thread(), *call);
  serveCall(scope.thread(), *this, call, findMethod(scope.thread(), call->method));
}

}  // namespace cilbridge::remoting
