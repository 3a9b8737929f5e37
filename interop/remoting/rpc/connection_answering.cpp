#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

size_t bytesOf(const Call& call) { return call.params.decoder().words().size_bytes(); }

// Its description may be as large as the message that caused it.
void writeBoundedFailure(wire::Return::Builder reply, const Failure& failure, size_t maxBytes) {
  constexpr size_t kShortReasonBytes = 1024;
  const std::string_view reason = failure.what();
  size_t bytes = reason.size() + kShortReasonBytes;
  for (const auto& [id, detail] : failure.details()) bytes += detail.size();
  writeFailure(reply,
               bytes <= maxBytes ? failure : Failure(failure.kind(), std::string(reason.substr(0, kShortReasonBytes))));
}

}  // namespace

void Connection::refuseNewCalls() {
  const Lock lock(mutex_);
  refusesCalls_ = true;
}

bool Connection::drain(Clock::time_point deadline) {
  Lock lock(mutex_);
  const bool hasEnded = callsEnded_.wait_until(lock, deadline, [this] { return runningCalls_ == 0; });
  lock.unlock();
  flush(deadline);
  return hasEnded;
}

std::shared_ptr<Call> Connection::openAnswer(uint32_t questionId) {
  if (answers_.size() >= limits_.openAnswers) {
    throw Failure(FailureKind::Overloaded, fmt::format("more than {} questions are unfinished", limits_.openAnswers));
  }
  if (!answers_.try_emplace(questionId).second) failProtocol(fmt::format("question {} is in use", questionId));
  auto call = std::make_shared<Call>();
  call->connection_ = shared_from_this();
  call->questionId_ = questionId;
  return call;
}

void Connection::handleBootstrap(wire::Bootstrap::Reader bootstrap) {
  const std::shared_ptr<Call> call = openAnswer(bootstrap.getQuestionId());
  ++runningCalls_;
  if (!bootstrap_) return refuse(*call, FailureKind::Failed, "this peer serves no object");
  encoding::Encoder content(limits_.messageBytes);
  content.setCapability(encoding::Encoder::kRoot, 0);
  answerLocked(*call, {std::move(content).finish(), {{.local = bootstrap_}}}, nullptr);
  flushOnWorker();
}

void Connection::handleCall(const std::shared_ptr<Message>& message, wire::Call::Reader body) {
  std::shared_ptr<Service> target;
  std::optional<Call::Promise> promisedTarget;
  if (body.getTarget().isImportedCap()) {
    target = exports_.at(body.getTarget().getImportedCap());
  } else if (body.getTarget().isPromisedAnswer()) {
    promisedTarget = readPromise(body.getTarget().getPromisedAnswer(), std::nullopt);
  } else {
    failProtocol("a call has an unknown kind of target");
  }
  const std::shared_ptr<Call> call = openAnswer(body.getQuestionId());
  call->method = {body.getInterfaceId(), body.getMethodId()};
  call->chain = readChain(body.getParams());
  call->params = readPayload(message, body.getParams(), call.get());
  call->target_ = std::move(target);
  if (promisedTarget) call->promises_.push_back(std::move(*promisedTarget));

  if (++runningCalls_ > limits_.callsInFlight) {
    refuse(*call, FailureKind::Overloaded, fmt::format("more than {} calls are in flight", limits_.callsInFlight));
  } else if (!body.getSendResultsTo().isCaller()) {
    refuse(*call, FailureKind::Unimplemented, "results can go only to the caller");
  } else if (refusesCalls_ && !chains_.contains(call->chain)) {
    refuse(*call, FailureKind::Disconnected, "the server is shutting down");
  } else if (imports_.size() > limits_.exports && !call->params.capabilities.empty()) {
    refuse(*call, FailureKind::Overloaded,
           fmt::format("more than {} of the caller's objects are held", limits_.exports));
  } else {
    route(call);
  }
}

// To the earlier answer that it has to wait for, to the thread of its chain, or to a worker.
void Connection::route(const std::shared_ptr<Call>& call) {
  for (; !call->promises_.empty(); call->promises_.pop_back()) {
    const Call::Promise& promise = call->promises_.back();
    const auto earlier = answers_.find(promise.questionId);
    if (earlier != answers_.end() && !earlier->second.hasReturned && promise.questionId != call->questionId_) {
      if (pipelinedBytes_ + bytesOf(*call) > limits_.messageBytes) {
        return refuse(*call, FailureKind::Overloaded,
                      fmt::format("more than {} bytes of calls are pipelined", limits_.messageBytes));
      }
      pipelinedBytes_ += bytesOf(*call);
      return earlier->second.pipelined.push_back(call);
    }
    if (promise.parameter) {
      call->params.capabilities[*promise.parameter] = resolve(promise);
    } else {
      call->target_ = resolve(promise).local;
    }
  }
  if (!call->target_) {
    // On a worker, or a long pipeline would be refused by recursion.
    jobs_.emplace_back([call] {
      call->fail(Failure(FailureKind::Failed,
                         "the call is pipelined on one that failed, or returned no object of this peer's"));
    });
    return;
  }
  const auto waiting = chains_.find(call->chain);
  if (waiting == chains_.end()) {
    jobs_.emplace_back([this, call] { runOnWorker(call); });
    return;
  }
  waiting->second->callbacks.push_back(call);
  waiting->second->wakeUp.notify_one();
}

void Connection::refuse(Call& call, FailureKind kind, const std::string& reason) {
  const Failure failure(kind, reason);
  answerLocked(call, {}, &failure);
  flushOnWorker();
}

void Connection::runOnWorker(const std::shared_ptr<Call>& call) {
  const size_t busy = ++busyThreads_;  // workers that were on their way can overshoot the limit
  if (busy > 2 * limits_.threads || (busy > limits_.threads && stalledTicks_ >= kMaxStalledTicks)) {
    call->fail(
        Failure(FailureKind::Overloaded, fmt::format("more than {} calls in flight hold a thread", limits_.threads)));
  } else {
    run(call);
    stalledTicks_.store(0, std::memory_order_relaxed);
  }
  --busyThreads_;
}

void Connection::run(const std::shared_ptr<Call>& call) {
  try {
    std::exchange(call->target_, nullptr)->dispatch(call);
  } catch (...) {
    call->fail(currentFailure());
  }
}

void Connection::answer(Call& call, Payload results, const Failure* failure) {
  Lock lock(mutex_);
  if (call.isAnswered_) return;
  checkSendable(results);
  const bool borrows = !results.borrowed.empty();
  const size_t waitingJobs = jobs_.size();
  answerLocked(call, std::move(results), failure);
  if (jobs_.size() != waitingJobs && runner_ != std::this_thread::get_id()) summonWorker();
  if (borrows) {
    lock.unlock();
    return flush(kNoDeadline);
  }
  // Callbacks aside, replies that a thread pool produces tend to come in bursts.
  if (!failure_) deliver(lock, false, runningCalls_ != 0 && !chains_.contains(call.chain));
}

void Connection::answerLocked(Call& call, Payload results, const Failure* failure) {
  call.isAnswered_ = true;
  if (--runningCalls_ == 0 && refusesCalls_) callsEnded_.notify_all();
  if (failure_) return;
  Answer& entry = answers_.at(call.questionId_);
  entry.hasReturned = true;
  entry.onCancel = nullptr;
  if (!results.capabilities.empty()) entry.results = std::make_unique<Payload>(results);

  Envelope message(results.capabilities.size());
  auto reply = message.init().initReturn();
  reply.setAnswerId(call.questionId_);
  reply.setReleaseParamCaps(false);
  if (entry.isFinished) {
    reply.setCanceled();
    results = {};
  } else if (failure != nullptr) {
    writeBoundedFailure(reply, *failure, limits_.messageBytes);
  } else {
    entry.exportsInResults = writePayload(reply.initResults(), results);
  }
  stream_.enqueue(message, std::move(results.words), results.borrowed);

  for (const std::shared_ptr<Call>& pipelined : std::exchange(entry.pipelined, {})) {
    pipelinedBytes_ -= bytesOf(*pipelined);
    route(pipelined);
  }
  if (entry.isFinished) answers_.erase(call.questionId_);
}

void Connection::whenCancelled(Call& call, Task task) {
  const Lock lock(mutex_);
  if (call.isAnswered_) return;
  if (failure_ || answers_.at(call.questionId_).isFinished) return reactor_.workers().post(std::move(task));
  answers_.at(call.questionId_).onCancel = std::move(task);
}

void Connection::handleFinish(wire::Finish::Reader finish) {
  const auto found = answers_.find(finish.getQuestionId());
  if (found == answers_.end() || found->second.isFinished) {
    failProtocol(fmt::format("Finish for question {}, which is not open", finish.getQuestionId()));
  }
  Answer& entry = found->second;
  if (!entry.hasReturned) {
    entry.isFinished = true;
    if (entry.onCancel && entry.pipelined.empty()) jobs_.push_back(std::exchange(entry.onCancel, nullptr));
    return;
  }
  if (finish.getReleaseResultCaps()) {
    for (const uint32_t id : entry.exportsInResults) exports_.release(id, 1);
  }
  answers_.erase(found);
}

}  // namespace cilbridge::rpc
