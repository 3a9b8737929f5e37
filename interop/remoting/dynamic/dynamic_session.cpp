#include "interop/remoting/dynamic/dynamic_session.h"

#include <utility>

#include "interop/remoting/encoding/interface_ids.h"

namespace cilbridge::remoting {

// Serves a Function as a delegate.
class DynamicSession::Callback final : public rpc::Service {
 public:
  Callback(std::shared_ptr<DynamicSession> session, Value::Function function, MethodDescription invoke)
      : session_(std::move(session)), function_(std::move(function)), invoke_(std::move(invoke)) {}
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() override {
    const std::lock_guard lock(session_->mutex_);
    const auto entry = session_->callbacks_.find({function_.get(), invoke_.id});
    if (entry != session_->callbacks_.end() && entry->second.expired()) session_->callbacks_.erase(entry);
  }

  const Value::Function& function() const { return function_; }

  void dispatch(const std::shared_ptr<rpc::Call>& call) override {
    if (call->method.interfaceId != invoke_.id)
      throw rpc::Failure(rpc::FailureKind::Unimplemented, "it is only a function");
    const uint64_t outer = session_->exchangeChain(call->chain);
    try {
      const Value result = (*function_)(readValues(*session_, invoke_.parameters, call->params));
      call->reply(writeValues(*session_, invoke_.results, resultsIn(result)).payload);
    } catch (const std::exception&) {
      call->fail(rpc::currentFailure());
    }
    session_->exchangeChain(outer);
  }

 private:
  // The inverse of what DynamicObject::call does.
  Value::List resultsIn(const Value& result) const {
    if (invoke_.results.empty()) return {};
    if (!invoke_.hasOutputs()) return {result};
    Value::List results;
    for (const FieldDescription& field : invoke_.results) {
      const Value* value =
          result.as<Value::Record>() != nullptr ? result.as<Value::Record>()->find(field.name) : nullptr;
      if (value == nullptr) throw UsageError("the function must return a record with the field " + field.name);
      results.push_back(*value);
    }
    return results;
  }

  const std::shared_ptr<DynamicSession> session_;
  const Value::Function function_;
  const MethodDescription invoke_;
};

DynamicSession::DynamicSession(std::shared_ptr<rpc::Import> root)
    : root_(std::move(root)), lastChain_(rpc::randomChain()) {
  describeAgain();
}

std::shared_ptr<const Description> DynamicSession::description() {
  const std::lock_guard lock(mutex_);
  return description_;
}

std::shared_ptr<const Description> DynamicSession::describeAgain() {
  const rpc::Received reply = root_->call({.method = {encoding::kDescribeInterfaceId},
                                           .deadline = rpc::Clock::now() + rpc::Limits().handshake,
                                           .chain = chainForCall()});
  try {
    const encoding::Decoder& decoder = reply.decoder();
    const std::string_view json = encoding::Decoder::textOf(decoder.follow(decoder.structAt(reply.content).pointer(0)));
    auto description = std::make_shared<const Description>(parseDescription(json));
    const std::lock_guard lock(mutex_);
    return description_ = std::move(description);
  } catch (const encoding::DataError& error) {
    throw rpc::Failure(rpc::FailureKind::Failed, error.what());
  }
}

Value::Object DynamicSession::objectFor(const std::shared_ptr<rpc::Import>& import, const std::string& typeName) {
  auto made = std::make_shared<DynamicObject>(shared_from_this(), import, typeName);  // ends after the lock does
  const std::lock_guard lock(mutex_);
  std::weak_ptr<DynamicObject>& entry = objects_[{import.get(), typeName}];
  if (Value::Object known = entry.lock()) return known;
  entry = made;
  return made;
}

void DynamicSession::forget(const DynamicObject& object) {
  const std::lock_guard lock(mutex_);
  const auto entry = objects_.find({object.import_.get(), object.typeName_});
  if (entry != objects_.end() && entry->second.expired()) objects_.erase(entry);
}

rpc::Capability DynamicSession::capabilityFor(const Value::Object& object) const {
  if (object->session_.get() != this) throw UsageError("the object belongs to another connection");
  return {.remote = object->import_};
}

rpc::Capability DynamicSession::capabilityFor(const Value::Function& function, const MethodDescription& invoke) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<Callback>& entry = callbacks_[{function.get(), invoke.id}];
  std::shared_ptr<Callback> callback = entry.lock();
  if (!callback) entry = callback = std::make_shared<Callback>(shared_from_this(), function, invoke);
  return {.local = std::move(callback)};
}

Value DynamicSession::valueOf(const rpc::Capability& capability, const std::string& typeName) {
  if (capability.remote) return {objectFor(capability.remote, typeName)};
  return {dynamic_cast<const Callback&>(*capability.local).function()};
}

uint64_t DynamicSession::chainForCall() {
  const std::lock_guard lock(mutex_);
  const auto served = servedChains_.find(std::this_thread::get_id());
  return served != servedChains_.end() ? served->second : ++lastChain_;
}

uint64_t DynamicSession::exchangeChain(uint64_t chain) {
  const std::lock_guard lock(mutex_);
  const uint64_t outer = std::exchange(servedChains_[std::this_thread::get_id()], chain);
  if (chain == 0) servedChains_.erase(std::this_thread::get_id());
  return outer;
}

}  // namespace cilbridge::remoting
