#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "interop/remoting/rpc/answer_table.h"
#include "interop/remoting/rpc/call.h"
#include "interop/remoting/rpc/reactor.h"

namespace cilbridge::rpc {

// One end of a two-party rpc.capnp connection. Thread-safe. It keeps itself alive until it is closed or lost.
//
// One thread at a time is the reader, and it never waits on a write. A caller that waits for its reply takes that role
// if it is free, and a worker that reads a call gives the role up and runs the call itself, so neither end of a round
// trip changes threads. When nobody has read for a tick, the reactor watches the socket: a slow call delays the next
// one by no more than that.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `bootstrap` is what the peer gets when it asks; it may be null.
  Connection(Reactor& reactor, Socket socket, std::shared_ptr<Service> bootstrap, const Limits& limits);

  void start();
  // Tells the peer why, and fails every call that is waiting or comes later.
  void close(const Failure& reason);
  void refuseNewCalls();
  bool awaitRunningCalls(Clock::time_point deadline);  // false if some still run

  // These wait, and throw Failure.
  uint32_t importBootstrap();
  Response call(uint32_t importId, Request& request);

 private:
  using Lock = std::unique_lock<std::mutex>;
  class Question;

  struct IncomingCall {
    std::unique_ptr<Message> message;
    wire::Call::Reader call;
    std::shared_ptr<Service> target;
  };
  struct ReadOutcome {
    bool gotMessage = false;
    std::optional<IncomingCall> call;
  };

  // Asking: connection_asking.cpp.
  Response ask(Question& question, capnp::MessageBuilder& message, Clock::time_point deadline);
  void awaitReply(Question& question, Clock::time_point deadline);
  void handleReturn(std::unique_ptr<Message> message, wire::Return::Reader reply);
  void handleUnimplemented(wire::Message::Reader echo);
  Question* sleepingQuestion() const;

  // Answering: connection_answering.cpp.
  void handleBootstrap(wire::Bootstrap::Reader bootstrap);
  std::optional<IncomingCall> admit(std::unique_ptr<Message> message, wire::Call::Reader call);
  void refuse(uint32_t questionId, const Failure& failure);
  void run(const IncomingCall& incoming);
  void sendReturn(uint32_t questionId, capnp::MessageBuilder& message);

  // Reading: connection.cpp. All but the tasks need the lock.
  ReadOutcome readOne(Lock& lock, Clock::time_point deadline);
  std::optional<IncomingCall> handle(std::unique_ptr<Message> message);
  void passOnReading();
  void scheduleTick();
  void closeLocked(const Failure& reason);
  void tickTask();
  void readableTask();
  void readTask();

  Reactor& reactor_;
  const Limits limits_;
  MessageStream stream_;
  const std::shared_ptr<Service> bootstrap_;

  std::mutex mutex_;
  std::optional<Failure> failure_;  // set once it is closed
  bool hasReader_ = false;
  bool isWatched_ = false;  // the reactor will send a worker to read
  bool isTickDue_ = false;

  std::unordered_map<uint32_t, Question*> questions_;
  std::vector<uint32_t> freeQuestionIds_;

  AnswerTable answers_;
  size_t runningCalls_ = 0;
  bool refusesCalls_ = false;
  std::condition_variable callEnded_;
};

}  // namespace cilbridge::rpc
