#pragma once

#include <map>
#include <mutex>
#include <thread>

#include "interop/remoting/dynamic/dynamic_object.h"

namespace cilbridge::remoting {

// What the DynamicObjects of one connection share. Thread-safe.
class DynamicSession : public std::enable_shared_from_this<DynamicSession> {
 public:
  explicit DynamicSession(std::shared_ptr<rpc::Import> root);  // asks for the description; throws rpc::Failure

  std::shared_ptr<const Description> description();
  // A description also covers the types that the peer has sent, so a later one knows those that the contract hid.
  std::shared_ptr<const Description> describeAgain();

  Value::Object objectFor(const std::shared_ptr<rpc::Import>& import, const std::string& typeName);
  void forget(const DynamicObject& object);
  rpc::Capability capabilityFor(const Value::Object& object) const;  // throws UsageError if it is another session's
  rpc::Capability capabilityFor(const Value::Function& function, const MethodDescription& invoke);
  Value valueOf(const rpc::Capability& capability, const std::string& typeName);

  uint64_t chainForCall();  // that of the callback that the thread is running, or else a new one

 private:
  class Callback;

  uint64_t exchangeChain(uint64_t chain);

  const std::shared_ptr<rpc::Import> root_;
  std::mutex mutex_;
  std::shared_ptr<const Description> description_;
  std::map<std::pair<const rpc::Import*, std::string>, std::weak_ptr<DynamicObject>> objects_;
  std::map<std::pair<const void*, uint64_t>, std::weak_ptr<Callback>> callbacks_;
  std::map<std::thread::id, uint64_t> servedChains_;
  uint64_t lastChain_;
};

struct WrittenValues {
  rpc::Payload payload;
  size_t conversions = 0;  // how far the values are from their types, to choose among overloads
};

WrittenValues writeValues(DynamicSession& session, const std::vector<FieldDescription>& fields,
                          const Value::List& values);  // throws UsageError
Value::List readValues(DynamicSession& session, const std::vector<FieldDescription>& fields,
                       const rpc::Received& received);  // throws rpc::Failure

}  // namespace cilbridge::remoting
