#pragma once

#include <optional>

#include "interop/remoting/description/description.h"
#include "interop/remoting/dynamic/value.h"
#include "interop/remoting/rpc/address.h"
#include "interop/remoting/rpc/call.h"

namespace cilbridge::rpc {
class Reactor;
}

namespace cilbridge::remoting {

class DynamicSession;

// An object in another process, which lives for as long as this does. The same object, received as the same type, is
// the same DynamicObject. Thread-safe. The reactor must outlive it and its connection: see disconnect.
class DynamicObject {
 public:
  // Throws rpc::AddressError and rpc::Failure.
  static std::shared_ptr<DynamicObject> connect(rpc::Reactor& reactor, const rpc::Address& address,
                                                const rpc::Credentials& credentials = {});

  DynamicObject(std::shared_ptr<DynamicSession> session, std::shared_ptr<rpc::Import> import, std::string typeName);
  DynamicObject(const DynamicObject&) = delete;
  DynamicObject& operator=(const DynamicObject&) = delete;
  ~DynamicObject();

  const std::string& typeName() const { return typeName_; }
  // Properties and events are there as their accessors: get_Name, add_Changed. A delegate has Invoke.
  const std::vector<MethodDescription>& methods() const { return description_->typeNamed(typeName_).methods; }
  const Description& description() const { return *description_; }

  // Calls the overload that the arguments fit best, and waits, also for a task. A property's name reads it, or with one
  // more argument sets it. A CancellationToken and an out parameter take no argument. If there are ref or out
  // parameters, the result is a Record of them and "result". Throws UsageError and rpc::Failure.
  Value call(std::string_view name, const Value::List& arguments, rpc::Clock::time_point deadline = rpc::kNoDeadline);

  // Whether it is an IAsyncEnumerable. If so, the second gives `take` each item, until that returns false.
  bool isStream() const;
  void forEach(const std::function<bool(Value)>& take, rpc::Clock::time_point deadline = rpc::kNoDeadline);

  // Ends the connection, for all of its objects. Otherwise it ends when neither side holds anything of the other's.
  void disconnect() { import_->disconnect(); }

 private:
  friend class DynamicSession;

  std::vector<const MethodDescription*> candidatesFor(std::string_view name, size_t count) const;

  const std::shared_ptr<DynamicSession> session_;
  const std::shared_ptr<rpc::Import> import_;
  const std::string typeName_;
  const std::shared_ptr<const Description> description_;
};

// The exception that a remote method threw, if that is why its call failed.
struct RemoteThrow {
  static std::optional<RemoteThrow> of(const rpc::Failure& failure);

  std::string type;
  std::string message;
};

}  // namespace cilbridge::remoting
