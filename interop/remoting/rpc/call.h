#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "interop/remoting/encoding/decoder.h"
#include "interop/remoting/rpc/failure.h"
#include "interop/remoting/rpc/limits.h"
#include "interop/remoting/rpc/worker_pool.h"

namespace cilbridge::rpc {

class Call;
class Connection;
class Import;
class Message;
struct Question;

struct MethodId {
  uint64_t interfaceId = 0;
  uint16_t ordinal = 0;
};

// An object that peers can call. Its destructor may run under a connection's lock, so it uses no connection.
class Service {
 public:
  virtual ~Service() = default;

  // Runs on a worker, or on a thread of the call's chain that is waiting; perhaps on several at once. It must see to it
  // that the call is answered, now or later. What it throws fails the call.
  virtual void dispatch(const std::shared_ptr<Call>& call) = 0;
};

// A reference to an object: ours, the peer's, or neither.
struct Capability {
  std::shared_ptr<Service> local;
  std::shared_ptr<Import> remote;
};

// A segment that is sent from where it is. Whoever sends it waits until it has gone, so it can change afterwards.
struct Borrowed {
  std::span<const std::byte> bytes;
  std::shared_ptr<void> owner;
};

// Parameters or results to send.
struct Payload {
  encoding::Words words;  // one segment
  std::vector<Capability> capabilities;
  std::vector<Borrowed> borrowed;  // only in an answer, or in a call that is awaited for as long as it takes
};

// Those that have arrived.
struct Received {
  const encoding::Decoder& decoder() const;
  const Capability& capability(uint32_t index) const;  // throws DataError if there is none

  std::shared_ptr<Message> message;
  encoding::Pointer content;
  std::vector<Capability> capabilities;
};

// A call from the peer. Any thread may answer it; only the first answer counts.
class Call {
 public:
  void reply(Payload results);
  void fail(const Failure& failure);
  // The task runs on a worker if the caller gives up, or the connection ends, before the answer.
  void whenCancelled(Task task);

  Connection& connection() const { return *connection_; }

  MethodId method;
  uint64_t chain = 0;
  Received params;

 private:
  friend class Connection;

  // A capability that is part of the answer to an earlier call.
  struct Promise {
    std::optional<uint32_t> parameter;  // its index among the parameters' capabilities, unless it is the target
    uint32_t questionId;
    std::vector<uint16_t> path;  // of pointer fields
  };

  std::shared_ptr<Connection> connection_;
  uint32_t questionId_ = 0;
  std::shared_ptr<Service> target_;
  std::vector<Promise> promises_;
  bool isAnswered_ = false;
};

struct Outcome {
  std::optional<Failure> failure;
  Received results;
};

uint64_t randomChain();  // to count on from, which never reaches 0

struct Request {
  MethodId method;
  Payload params;
  Clock::time_point deadline = kNoDeadline;
  // If not 0, calls from the peer that have the same chain run on the waiting thread. So a callback needs no thread of
  // its own, and can enter the locks that its caller holds.
  uint64_t chain = 0;
  bool mayBeCancelled = false;
  std::function<void(Outcome&)> completion;  // runs on a worker; with none, the caller must await the reply
};

// A call that we have sent.
struct Asked {
  std::shared_ptr<Question> question;
  uint64_t handle = 0;  // for cancel; never used again on its connection
};

// One of the peer's objects, which it may let go of once this has gone. Thread-safe. No call is ever repeated.
class Import {
 public:
  Import(std::shared_ptr<Connection> connection, uint32_t id) : connection_(std::move(connection)), id_(id) {}
  Import(const Import&) = delete;
  Import& operator=(const Import&) = delete;
  ~Import();

  // These three throw Failure.
  Asked ask(Request request);
  Received await(const Asked& asked);
  Received call(Request request) { return await(ask(std::move(request))); }

  void cancel(uint64_t handle);  // fails the call at once, and tells the peer
  void disconnect();

  const std::shared_ptr<Connection>& connection() const { return connection_; }

 private:
  friend class Connection;

  std::shared_ptr<Connection> connection_;
  uint32_t id_;
  uint32_t references_ = 0;  // how often the peer has sent it
};

}  // namespace cilbridge::rpc
