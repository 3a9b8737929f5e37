#pragma once

#include <optional>
#include <unordered_map>

#include "interop/remoting/serialization/shape.h"

namespace cilbridge::remoting {

// How one method travels. On the wire it is method 0 of a Cap'n Proto interface of its own, so that adding or moving a
// method changes no other. Its values are numbered by parameter, with the result last.
struct MethodPlan {
  // The members of Cilbridge.Async<T> and PendingCall<T>, for a method that returns a Task or a ValueTask.
  struct Async {
    types::Type* resultType = nullptr;  // object if there is no result
    types::Method* asTask = nullptr;    // this and the next are null for a Task
    types::Method* asValueTask = nullptr;
    types::Method* take = nullptr;
    types::Method* start = nullptr;
    types::Method* succeed = nullptr;
    types::Method* fail = nullptr;
    types::Method* watch = nullptr;
    types::Method* task = nullptr;
  };

  size_t resultIndex() const { return values.size() - 1; }

  types::Method* method = nullptr;
  std::string name;  // Ns.IName::Method(Parameter,Types)ReturnType
  uint64_t interfaceId = 0;
  std::string obstacle;              // why it cannot be called remotely; if there is one, the rest is empty
  std::vector<types::Type*> values;  // without byrefs; null for void
  Row parameters;
  Row results;  // the result, then ref and out parameters. An async method's result is its value 0.
  std::optional<Async> async;
  std::optional<size_t> token;       // the CancellationToken, which is not sent
  types::Type* streams = nullptr;    // Cilbridge.Streams<T>, if it has a token and returns an IAsyncEnumerable<T>
  types::Method* remover = nullptr;  // if it is an event's add accessor
};

const MethodPlan& planOf(vm::Thread& thread, types::Method& method);

enum class Direction : uint8_t { In, Out, InOut };
Direction directionOf(types::Method& method, size_t parameter);

// What a peer can call on an object that it was given as an interface, a delegate or a MarshalByRefObject.
class Contract {
 public:
  Contract(vm::Thread& thread, types::Type& type);
  // Throws Error if the type cannot be one.
  static const Contract& of(vm::Thread& thread, types::Type& type);

  types::Type& type() const { return type_; }
  bool includes(const types::Type& other) const;  // it is the type, or one that the type inherits
  const std::vector<const MethodPlan*>& methods() const { return methods_; }
  const MethodPlan* find(uint64_t interfaceId) const;  // only what has no obstacle

 private:
  void add(const MethodPlan& plan);

  types::Type& type_;
  std::vector<types::Type*> parts_;
  std::vector<const MethodPlan*> methods_;
  std::unordered_map<uint64_t, const MethodPlan*> byId_;
};

// The contracts by which an instance is served. Throws Error if there are none.
std::vector<types::Type*> servedContractsOf(types::Type& type);

// What stands for the type on the wire: an IRemoteStream<T> for an IAsyncEnumerable<T>, and otherwise itself.
types::Type& wireContractOf(vm::Thread& thread, types::Type& type);

bool isPublic(types::Type& type);  // code in any assembly can name it

// The type if it is an interface, and all that it implements or inherits.
std::vector<types::Type*> interfacesOf(types::Type& type);

}  // namespace cilbridge::remoting
