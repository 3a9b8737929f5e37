#include "interop/remoting/dynamic/dynamic_object.h"

#include <algorithm>

#include "interop/remoting/dynamic/dynamic_session.h"
#include "interop/remoting/rpc/client.h"

namespace cilbridge::remoting {
namespace {

Value::Object objectIn(const Value& value) {
  const auto* object = value.as<Value::Object>();
  if (object == nullptr) throw rpc::Failure(rpc::FailureKind::Failed, "the stream has no cursor");
  return *object;
}

// A list of some types is text, bytes or a record. A stream's is wanted by its items.
Value::List itemsIn(Value batch) {
  Value::List items;
  if (auto* list = std::get_if<Value::List>(&batch.data)) return std::move(*list);
  if (const auto* bytes = batch.as<Value::Bytes>()) {
    for (const uint8_t byte : *bytes) items.push_back({uint64_t{byte}});
  }
  if (const auto* text = batch.as<std::string>(); text != nullptr && !text->empty()) items.push_back(std::move(batch));
  return items;
}

}  // namespace

std::shared_ptr<DynamicObject> DynamicObject::connect(rpc::Reactor& reactor, const rpc::Address& address,
                                                      const rpc::Credentials& credentials) {
  const std::shared_ptr<rpc::Import> root = rpc::connect(reactor, address, credentials);
  const auto session = std::make_shared<DynamicSession>(root);
  return session->objectFor(root, session->description()->root);
}

DynamicObject::DynamicObject(std::shared_ptr<DynamicSession> session, std::shared_ptr<rpc::Import> import,
                             std::string typeName)
    : session_(std::move(session)),
      import_(std::move(import)),
      typeName_(std::move(typeName)),
      description_(session_->description()) {}

DynamicObject::~DynamicObject() { session_->forget(*this); }

std::vector<const MethodDescription*> DynamicObject::candidatesFor(std::string_view name, size_t count) const {
  std::vector<const MethodDescription*> named;
  for (const MethodDescription& method : methods()) {
    const bool isAccessor = method.name.starts_with("get_") || method.name.starts_with("set_");
    if (method.name == name || (isAccessor && method.name.substr(4) == name)) named.push_back(&method);
  }
  if (named.empty()) throw UsageError(fmt::format("{} has no method {}", typeName_, name));

  std::vector<const MethodDescription*> candidates;
  std::string choices;
  for (const MethodDescription* method : named) {
    if (method->obstacle.empty() && method->parameters.size() == count) candidates.push_back(method);
    choices += (choices.empty() ? "" : "; ") +
               (method->obstacle.empty() ? signatureOf(*method) : "one that cannot be called, as " + method->obstacle);
  }
  if (candidates.empty()) throw UsageError(fmt::format("no {} takes {} arguments; there is {}", name, count, choices));
  return candidates;
}

Value DynamicObject::call(std::string_view name, const Value::List& arguments, rpc::Clock::time_point deadline) {
  const MethodDescription* best = nullptr;
  WrittenValues written;
  std::string misfits;
  for (const MethodDescription* method : candidatesFor(name, arguments.size())) {
    try {
      WrittenValues attempt = writeValues(*session_, method->parameters, arguments);
      if (best != nullptr && attempt.conversions >= written.conversions) continue;
      best = method;
      written = std::move(attempt);
    } catch (const UsageError& error) {
      misfits += fmt::format("{}{}: {}", misfits.empty() ? "" : "; ", signatureOf(*method), error.what());
    }
  }
  if (best == nullptr) throw UsageError(misfits);

  const rpc::Received received = import_->call({.method = {best->id},
                                                .params = std::move(written.payload),
                                                .deadline = deadline,
                                                .chain = session_->chainForCall()});
  Value::List results = readValues(*session_, best->results, received);
  if (results.empty()) return {};
  if (!best->hasOutputs()) return std::move(results[0]);
  Value::Record record;
  for (size_t i = 0; i < results.size(); ++i) record.fields.push_back({best->results[i].name, std::move(results[i])});
  return {std::move(record)};
}

bool DynamicObject::isStream() const { return typeName_.starts_with("System.Collections.Generic.IAsyncEnumerable`1["); }

void DynamicObject::forEach(const std::function<bool(Value)>& take, rpc::Clock::time_point deadline) {
  const Value::Object cursor = objectIn(call("Open", {}, deadline));
  for (bool wantsMore = true; wantsMore;) {
    Value::List items = itemsIn(cursor->call("Next", {}, deadline));
    wantsMore =
        !items.empty() && std::all_of(items.begin(), items.end(), [&](Value& item) { return take(std::move(item)); });
  }
  cursor->call("Close", {}, deadline);
}

std::optional<RemoteThrow> RemoteThrow::of(const rpc::Failure& failure) {
  constexpr std::string_view kSeparator = ": ";
  const std::string reason = failure.what();
  const size_t end = reason.find(kSeparator);
  if (failure.details().empty() || end == std::string::npos) return std::nullopt;
  return RemoteThrow{reason.substr(0, end), reason.substr(end + kSeparator.size())};
}

}  // namespace cilbridge::remoting
