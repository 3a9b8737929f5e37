#pragma once

#include <mutex>
#include <unordered_map>

#include "interop/remoting/proxies/contract.h"
#include "interop/remoting/proxies/managed_side.h"
#include "interop/remoting/rpc/call.h"
#include "interop/remoting/serialization/graph.h"
#include "interop/remoting/serialization/object_list.h"

namespace cilbridge::remoting {

class ServedObject;
class Session;

// What a client, or all the connections of a server, were set up with.
struct Terms {
  Terms(types::TypeList roots, types::TypeList registered);

  // Returns an array that keeps the collectible ones among those types loaded, or null if there are none. A server
  // holds it strongly. A client's proxies and served objects hold it instead, so a component can hold proxies and still
  // unload.
  gc::Object* holdTypes(vm::Thread& thread, gc::HandleKind kind);
  gc::Object* typeHolder() const { return holder ? holder->get() : nullptr; }

  std::vector<types::Type*> contracts;  // both lists, whose assemblies' exceptions may be rebuilt
  TypePolicy policy;
  std::optional<std::chrono::milliseconds> timeout;  // of a call through a proxy
  bool logsCalls = false;
  std::optional<ObjectHandle> holder;
};

// What is behind a Cilbridge.RemoteObject, until that is finalized.
struct ProxyState {
  ProxyState(std::shared_ptr<Session> session, std::shared_ptr<rpc::Import> import, const Contract& contract);
  ProxyState(const ProxyState&) = delete;
  ProxyState& operator=(const ProxyState&) = delete;
  ~ProxyState();

  std::shared_ptr<Session> session;
  std::shared_ptr<rpc::Import> import;
  const Contract& contract;
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<ObjectHandle> proxy;  // weak
};

// The objects that have crossed one connection by reference, so that each keeps its identity. Thread-safe.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(vm::Runtime& runtime, std::shared_ptr<Terms> terms) : runtime_(runtime), terms_(std::move(terms)) {}

  vm::Runtime& runtime() const { return runtime_; }
  Terms& terms() const { return *terms_; }
  ConstructionCount& constructions() { return constructions_; }

  // The peer shows what it is by how it calls.
  Audience audience() const { return audience_; }
  void setAudience(Audience audience) { audience_ = audience; }
  void noteWritten(const Shape& shape);
  std::vector<const Shape*> written(ObjectList& anchors);  // those that are still loaded, which `anchors` then keeps so

  // A proxy of this session's goes home. Any other is served like an object of ours, and so passes calls on.
  rpc::Capability send(vm::Thread& thread, gc::Object* object, types::Type& contract);
  gc::Object* receive(vm::Thread& thread, const rpc::Capability& capability, types::Type& contract);
  types::Type* contractOf(vm::Thread& thread, gc::Object* object);

  // In any mode. `hash` is what exportHashOf gave.
  std::shared_ptr<ServedObject> serve(std::shared_ptr<ObjectHandle> object, int32_t hash,
                                      std::vector<const Contract*> contracts);
  static int32_t exportHashOf(vm::Thread& thread, gc::Object* object);

 private:
  friend class ServedObject;
  friend struct ProxyState;

  std::shared_ptr<ServedObject> findServed(gc::Object* object, int32_t hash) const;
  gc::Object* findProxy(const rpc::Import& import, const types::Type& contract) const;

  vm::Runtime& runtime_;
  std::shared_ptr<Terms> terms_;
  ConstructionCount constructions_ = 0;
  std::atomic<Audience> audience_ = Audience::Runtime;
  std::mutex mutex_;  // its holders neither allocate objects nor run managed code
  std::unordered_multimap<int32_t, ServedObject*> served_;
  std::unordered_multimap<const rpc::Import*, ProxyState*> proxies_;
  std::unordered_map<const Shape*, std::optional<ObjectHandle>> written_;  // with a weak anchor, if it is collectible
};

enum class Borrowing : bool { No, Yes };  // of large arrays: see rpc::Borrowed

// Both are in managed mode, and throw DataError.
rpc::Payload writePayload(vm::Thread& thread, Session& session, const Row& row, void* const* values,
                          Borrowing borrowing);
void readPayload(vm::Thread& thread, Session& session, const Row& row, void* const* values,
                 const rpc::Received& received);

}  // namespace cilbridge::remoting
