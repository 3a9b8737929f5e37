#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "interop/remoting/rpc/export_table.h"
#include "interop/remoting/rpc/message_stream.h"
#include "interop/remoting/rpc/protocol.h"
#include "interop/remoting/rpc/reactor.h"

namespace cilbridge::rpc {

// An entry of the question table, until the peer's Return. The connection's lock guards it.
struct Question {
  uint64_t handle = 0;  // its id in the lower half
  uint64_t chain = 0;
  Clock::time_point deadline = kNoDeadline;
  bool isReader = false;  // its caller reads the socket while it waits
  std::function<void(Outcome&)> completion;
  std::vector<uint32_t> exportsInParams;

  bool isSettled = false;  // before the Return, if the caller gave up
  Outcome outcome;
  std::vector<std::shared_ptr<Call>> callbacks;  // for the waiting thread to run
  Question* outerInChain = nullptr;
  std::condition_variable wakeUp;
};

// One end of a two-party rpc.capnp connection. Thread-safe. It keeps itself alive until it is closed or lost.
//
// One thread at a time is the reader, and it never waits on a write. A caller that waits for its reply takes that role
// if it is free, and a worker that reads a call gives the role up and runs the call itself, so neither end of a round
// trip changes threads. When nobody has read for a tick, the reactor watches the socket: a slow call delays the next
// one by no more than that. A worker that has more messages at hand sends what they produce in one write.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  // `bootstrap` is what the peer gets when it asks; it may be null.
  Connection(Reactor& reactor, Socket socket, std::unique_ptr<TlsSession> tls, std::shared_ptr<Service> bootstrap,
             const Limits& limits);

  void start();
  // Tells the peer why, fails every call that is waiting or comes later, and lets go of all that the peer held.
  void close(const Failure& reason);
  bool isClosed() const { return isClosed_; }
  void closeWhenUnused();  // once neither side holds an object of the other's
  void refuseNewCalls();
  bool drain(Clock::time_point deadline);  // waits for running calls and sends their replies; false if some still run
  void setTrusted(bool isTrusted) { stream_.setTrusted(isTrusted); }

  std::shared_ptr<Import> importBootstrap();  // waits; throws Failure

 private:
  friend class Call;
  friend class Import;
  using Lock = std::unique_lock<std::mutex>;

  struct Answer {
    bool hasReturned = false;
    bool isFinished = false;
    Task onCancel;
    std::unique_ptr<Payload> results;  // if they have capabilities, which pipelined calls reach
    std::vector<uint32_t> exportsInResults;
    std::vector<std::shared_ptr<Call>> pipelined;
  };

  // Calls wait this long for a thread. Then those that hold the threads may be waiting for them, so they are refused.
  static constexpr size_t kMaxStalledTicks = 1000;

  // Asking: connection_asking.cpp.
  Asked ask(uint32_t importId, Request request);
  Received await(Question& question);
  void cancel(uint64_t handle);
  std::shared_ptr<Question> openQuestion(Request& request);
  void awaitOnce(Lock& lock, Question& question);
  void leaveChain(Question& question);
  void settle(const std::shared_ptr<Question>& question, Outcome outcome);
  void abandon(uint32_t id, FailureKind kind, const std::string& reason);
  void enqueueFinish(uint32_t id, bool releasesResults);
  std::shared_ptr<Question> closeQuestion(uint32_t id);
  void handleReturn(const std::shared_ptr<Message>& message, wire::Return::Reader reply);
  void handleUnimplemented(wire::Message::Reader echo);
  void watchDeadline(Clock::time_point deadline);
  void deadlineTask();

  // Answering: connection_answering.cpp.
  void answer(Call& call, Payload results, const Failure* failure);
  void answerLocked(Call& call, Payload results, const Failure* failure);
  void whenCancelled(Call& call, Task task);
  std::shared_ptr<Call> openAnswer(uint32_t questionId);
  void handleBootstrap(wire::Bootstrap::Reader bootstrap);
  void handleCall(const std::shared_ptr<Message>& message, wire::Call::Reader body);
  void handleFinish(wire::Finish::Reader finish);
  void route(const std::shared_ptr<Call>& call);
  void refuse(Call& call, FailureKind kind, const std::string& reason);
  void runOnWorker(const std::shared_ptr<Call>& call);
  static void run(const std::shared_ptr<Call>& call);

  // Capabilities: connection_capabilities.cpp.
  void checkSendable(const Payload& payload) const;
  std::vector<uint32_t> writePayload(wire::Payload::Builder out, const Payload& payload);
  Received readPayload(const std::shared_ptr<Message>& message, wire::Payload::Reader in, Call* call);
  Call::Promise readPromise(wire::PromisedAnswer::Reader in, std::optional<uint32_t> parameter);
  Capability resolve(const Call::Promise& promise) const;
  std::shared_ptr<Import> addImport(uint32_t id);
  void releaseImport(uint32_t id, uint32_t references);  // takes no lock but its own, so an Import can end anywhere
  void enqueueReleases();
  void handleDisembargo(wire::Disembargo::Reader disembargo);

  // Reading and writing: connection.cpp. Here and above, all need the lock but the tasks and what friends call.
  bool readOne(Lock& lock, Clock::time_point deadline);
  void handle(const std::shared_ptr<Message>& message);
  void deliver(Lock& lock, bool mayWait, bool expectsMore);
  void flush(Clock::time_point deadline);
  void flushOnWorker();
  void passOnReading();
  void summonWorker();
  void scheduleTick();
  void closeLocked(const Failure& reason);
  void tickTask();
  void readableTask();
  void workTask();
  void runJob(Lock& lock);

  Reactor& reactor_;
  const Limits limits_;
  MessageStream stream_;
  std::atomic<bool> isClosed_ = false;
  std::atomic<bool> isTickDue_ = false;
  std::atomic<size_t> busyThreads_ = 0;
  std::atomic<size_t> stalledTicks_ = 0;  // with all of those that it may have, and no call ending

  std::mutex releaseMutex_;
  std::vector<std::pair<uint32_t, uint32_t>> releases_;  // imports that have ended, with their references

  std::mutex mutex_;
  std::optional<Failure> failure_;  // set once it is closed
  bool closesWhenUnused_ = false;
  bool hasReader_ = false;
  bool isWatched_ = false;   // the reactor will send a worker to read
  bool isSummoned_ = false;  // a worker is on its way to read
  bool isFlushPosted_ = false;
  bool owesFlush_ = false;  // something waits in the queue for the rest of its batch
  std::deque<Task> jobs_;   // calls and completions
  size_t jobsSinceTick_ = 0;
  std::thread::id runner_;  // the worker that started the latest job, until that ends
  bool runnerHasMore_ = false;

  std::vector<std::shared_ptr<Question>> questions_;  // by id
  std::vector<uint32_t> freeQuestionIds_;
  uint32_t questionsAsked_ = 0;
  std::vector<Question*> sleepers_;                 // who would read
  std::unordered_map<uint64_t, Question*> chains_;  // the innermost of each
  Clock::time_point nextDeadline_ = kNoDeadline;
  std::unordered_map<uint32_t, std::weak_ptr<Import>> imports_;

  std::shared_ptr<Service> bootstrap_;
  ExportTable exports_;
  std::unordered_map<uint32_t, Answer> answers_;
  size_t runningCalls_ = 0;
  size_t pipelinedBytes_ = 0;
  bool refusesCalls_ = false;
  std::condition_variable callsEnded_;
};

}  // namespace cilbridge::rpc
