#include "host/embedding/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "host/embedding/remote_description.h"
#include "host/embedding/remote_values.h"
#include "interop/remoting/dynamic/dynamic_object.h"
#include "interop/remoting/rpc/reactor.h"

namespace cilbridge::embedding {
namespace {

using remoting::DynamicObject;

constexpr double kMaxTimeoutSeconds = 1e6;

// Its destructor joins its workers, and one of them may be the last to let go of it.
std::shared_ptr<rpc::Reactor> makeReactor() {
  return {new rpc::Reactor, [](rpc::Reactor* reactor) { std::thread([reactor] { delete reactor; }).detach(); }};
}

rpc::Credentials credentialsOf(const cilbridge_connect_options& options) {
  const auto text = [](const char* given) { return std::string(given != nullptr ? given : ""); };
  const rpc::Credentials given{text(options.token), text(options.certificate_file), text(options.key_file),
                               text(options.authority_file)};
  return given.withEnvironment();
}

cilbridge_error* errorFor(const rpc::Failure& failure) {
  if (const auto thrown = remoting::RemoteThrow::of(failure)) {
    auto* error = new cilbridge_error(CILBRIDGE_ERROR_EXCEPTION, thrown->message);
    error->type = thrown->type;
    return error;
  }
  const bool isLate = failure.kind() == rpc::FailureKind::TimedOut;
  return new cilbridge_error(isLate ? CILBRIDGE_ERROR_TIMEOUT : CILBRIDGE_ERROR_CONNECTION, failure.what());
}

// The client gives ref and out parameters as a record, which only their names tell from a dictionary.
bool holdsOutputs(const DynamicObject& object, std::string_view name, const remoting::Value& result) {
  const auto* record = result.as<remoting::Value::Record>();
  if (record == nullptr || !record->type.empty()) return false;
  return std::ranges::any_of(object.methods(), [&](const remoting::MethodDescription& method) {
    return method.name == name && method.hasOutputs() && record->find(method.results.back().name) != nullptr;
  });
}

class Connection final : public Owner, public RemoteHandles {
 public:
  Connection(uint64_t id, const char* address, const cilbridge_connect_options& options)
      : id_(id),
        timeoutSeconds_(options.timeout_seconds),
        root_(DynamicObject::connect(*reactor_, rpc::Address::parse(address), credentialsOf(options))),
        handles_{{kRootOfConnection, root_}} {}
  ~Connection() override { root_->disconnect(); }

  cilbridge_error* perform(Request& request) override {
    try {
      request.result = answer(request).take();
      return nullptr;
    } catch (const remoting::UsageError& error) {
      return new cilbridge_error(CILBRIDGE_ERROR_ARGUMENTS, error.what());
    } catch (const rpc::Failure& failure) {
      return errorFor(failure);
    }
  }

  cilbridge_value handleFor(const remoting::Value::Object& object) override {
    const std::scoped_lock lock(mutex_);
    handles_.emplace(++lastHandle_, object);
    return {CILBRIDGE_OBJECT, numberOfType(*object), {.object = {id_, lastHandle_}}};
  }

  remoting::Value::Object objectFor(uint64_t handle) override {
    const std::scoped_lock lock(mutex_);
    const auto found = handles_.find(handle);
    if (found == handles_.end()) throw Refusal{CILBRIDGE_ERROR_HANDLE, "the handle was released, or never was one"};
    return found->second;
  }

  remoting::Value::Function delegateFor(cilbridge_function& function) override {
    const std::scoped_lock lock(mutex_);
    if (remoting::Value::Function known = delegates_[&function].lock()) return known;
    std::erase_if(delegates_, [](const auto& entry) { return entry.second.expired(); });
    auto made = std::make_shared<remoting::Value::Function::element_type>(RemoteCallback(id_, function, reactor_));
    delegates_[&function] = made;
    return made;
  }

 private:
  OwnedValue answer(const Request& request) {
    if (request.operation == Operation::Disconnect) return close();
    const remoting::Value::Object target = objectFor(request.target);
    const std::string name = request.name != nullptr ? request.name : "";
    switch (request.operation) {
      case Operation::Call: return call(*target, name, request);
      case Operation::Get: return call(*target, "get_" + name, request);
      case Operation::Set: return call(*target, "set_" + name, request);
      case Operation::GetItem: return call(*target, "get_Item", request);
      case Operation::SetItem: return call(*target, "set_Item", request);
      case Operation::Unsubscribe: return call(*target, "remove_" + name, request);
      case Operation::Subscribe: call(*target, "add_" + name, request); return OwnedValue::copyOf(*request.arguments);
      case Operation::Duplicate: return handleFor(target);
      case Operation::Release: return release(request.target);
      case Operation::Describe: return describe(*target);
      case Operation::Unpack: return drain(*target);
      default: throw Refusal{CILBRIDGE_ERROR_USAGE, "that cannot be done with a remote object"};
    }
  }

  OwnedValue call(DynamicObject& target, const std::string& name, const Request& request) {
    if (request.options != nullptr && request.options->type_argument_count != 0) {
      throw Refusal{CILBRIDGE_ERROR_USAGE, "a remote method takes no type arguments"};
    }
    remoting::Value::List arguments = toRemote({request.arguments, request.count}, *this);
    if (std::ranges::none_of(target.methods(), [&](const auto& method) { return method.name == name; })) {
      return callObjectMethod(target, name, arguments);
    }
    if (request.options != nullptr) {
      orderByName(target, name, {request.options->names, request.options->name_count}, arguments);
    }
    const remoting::Value result = target.call(name, arguments, deadline());
    if (!holdsOutputs(target, name, result)) return fromRemote(result, *this);
    remoting::Value::List outputs;
    for (const auto& field : result.as<remoting::Value::Record>()->fields) outputs.push_back(field.value);
    return fromRemote(outputs, CILBRIDGE_TUPLE, *this);
  }

  // What every object has, answered here as a proxy would.
  static OwnedValue callObjectMethod(const DynamicObject& target, const std::string& name,
                                     const remoting::Value::List& arguments) {
    if (name == "ToString" && arguments.empty()) return OwnedValue::string(target.typeName());
    if (name == "GetHashCode" && arguments.empty()) return cilbridge_int(int32_t(uintptr_t(&target)));
    if (name == "Equals" && arguments.size() == 1) {
      const auto* other = arguments[0].as<remoting::Value::Object>();
      return cilbridge_bool(other != nullptr && other->get() == &target);
    }
    throw Refusal{CILBRIDGE_ERROR_NOT_FOUND, fmt::format("the remote {} has no method {}", target.typeName(), name)};
  }

  OwnedValue describe(const DynamicObject& target) {
    const std::scoped_lock lock(mutex_);
    return describeRemote(target, numberOfType(target));
  }

  OwnedValue drain(DynamicObject& stream) {
    if (!stream.isStream()) throw Refusal{CILBRIDGE_ERROR_USAGE, stream.typeName() + " is not a stream"};
    remoting::Value::List items;
    const auto take = [&](remoting::Value item) {
      items.push_back(std::move(item));
      return true;
    };
    stream.forEach(take, deadline());
    return fromRemote(items, CILBRIDGE_LIST, *this);
  }

  // The caller still holds the object, so it does not end under the lock.
  OwnedValue release(uint64_t handle) {
    std::unique_lock lock(mutex_);
    handles_.erase(handle);
    const bool wasLast = handles_.empty();
    lock.unlock();
    return wasLast ? close() : OwnedValue();
  }

  OwnedValue close() {
    if (owners::seize(id_) == nullptr) return {};
    root_->disconnect();  // fails the calls that wait
    owners::destroy(id_);
    return {};
  }

  uint32_t numberOfType(const DynamicObject& object) {
    return typeNumbers_.try_emplace(object.typeName(), typeNumbers_.size() + 1).first->second;
  }

  rpc::Clock::time_point deadline() const {
    if (timeoutSeconds_ == 0) return rpc::kNoDeadline;
    return rpc::Clock::now() + std::chrono::ceil<rpc::Clock::duration>(std::chrono::duration<double>(timeoutSeconds_));
  }

  const uint64_t id_;
  const double timeoutSeconds_;
  const std::shared_ptr<rpc::Reactor> reactor_ = makeReactor();
  const remoting::Value::Object root_;

  std::mutex mutex_;
  std::unordered_map<uint64_t, remoting::Value::Object> handles_;
  uint64_t lastHandle_ = kRootOfConnection;
  std::map<std::string, uint32_t> typeNumbers_;
  std::unordered_map<cilbridge_function*, remoting::Value::Function::weak_type> delegates_;
};

}  // namespace

std::unique_ptr<Owner> openConnection(uint64_t id, const char* address, const cilbridge_connect_options& options) {
  if (!(options.timeout_seconds >= 0 && options.timeout_seconds <= kMaxTimeoutSeconds)) {
    throw Refusal{CILBRIDGE_ERROR_USAGE, "the timeout must be between 0 and 1,000,000 seconds"};
  }
  try {
    return std::make_unique<Connection>(id, address, options);
  } catch (const rpc::AddressError& error) {
    throw Refusal{CILBRIDGE_ERROR_USAGE, error.what()};
  } catch (const rpc::Failure& failure) {
    throw Refusal{CILBRIDGE_ERROR_CONNECTION, failure.what()};
  }
}

}  // namespace cilbridge::embedding
