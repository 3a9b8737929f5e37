#pragma once

// Between the C API's values and those of the client that has no assembly.

#include "host/embedding/values.h"
#include "interop/remoting/dynamic/value.h"

namespace cilbridge::rpc {
class Reactor;
}

namespace cilbridge::embedding {

// One connection's. Thread-safe.
class RemoteHandles {
 public:
  virtual cilbridge_value handleFor(const remoting::Value::Object& object) = 0;
  virtual remoting::Value::Object objectFor(uint64_t handle) = 0;
  virtual remoting::Value::Function delegateFor(cilbridge_function& function) = 0;  // the same while the peer holds it

 protected:
  ~RemoteHandles() = default;
};

// A host function that the peer calls.
class RemoteCallback {
 public:
  RemoteCallback(uint64_t connection, cilbridge_function& function, std::shared_ptr<rpc::Reactor> reactor);

  remoting::Value operator()(const remoting::Value::List& arguments) const;
  cilbridge_function& function() const { return *function_; }

 private:
  uint64_t connection_;
  std::shared_ptr<cilbridge_function> function_;
};

// All throw Refusal.
remoting::Value::List toRemote(std::span<const cilbridge_value> values, RemoteHandles& handles);
OwnedValue fromRemote(const remoting::Value& value, RemoteHandles& handles);
OwnedValue fromRemote(const remoting::Value::List& items, cilbridge_kind kind, RemoteHandles& handles);

}  // namespace cilbridge::embedding
