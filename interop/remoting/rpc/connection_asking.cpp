#include <algorithm>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

constexpr unsigned kQuestionIdBits = 32;

uint32_t idOf(uint64_t handle) { return static_cast<uint32_t>(handle); }

}  // namespace

std::shared_ptr<Question> Connection::openQuestion(Request& request) {
  if (failure_) throw Failure(*failure_);
  if (questions_.size() - freeQuestionIds_.size() >= limits_.callsInFlight) {
    throw Failure(FailureKind::Overloaded, fmt::format("more than {} calls are in flight", limits_.callsInFlight));
  }
  if (freeQuestionIds_.empty()) {
    freeQuestionIds_.push_back(static_cast<uint32_t>(questions_.size()));
    questions_.emplace_back();
  }
  const uint32_t id = freeQuestionIds_.back();
  freeQuestionIds_.pop_back();
  const auto& question = questions_[id] = std::make_shared<Question>();
  question->handle = uint64_t{++questionsAsked_} << kQuestionIdBits | id;
  question->deadline = request.deadline;
  // Nothing could wake a thread that is reading, to cancel its call.
  question->isReader = !request.completion && !request.mayBeCancelled;
  question->completion = std::move(request.completion);
  if (request.chain != 0 && !question->completion) {
    question->chain = request.chain;
    question->outerInChain = std::exchange(chains_[request.chain], question.get());
  }
  return question;
}

std::shared_ptr<Import> Connection::importBootstrap() {
  Request request{.deadline = Clock::now() + limits_.handshake};
  Lock lock(mutex_);
  const std::shared_ptr<Question> question = openQuestion(request);
  Envelope message;
  message.init().initBootstrap().setQuestionId(idOf(question->handle));
  stream_.enqueue(message);
  lock.unlock();
  flush(request.deadline);

  const Received results = await(*question);
  const encoding::Target root = results.decoder().follow(results.content);
  if (root.kind != encoding::Target::Kind::Capability || !results.capability(root.count).remote) {
    failProtocol("the bootstrap object is not a capability of the peer's");
  }
  return results.capability(root.count).remote;
}

Asked Connection::ask(uint32_t importId, Request request) {
  Envelope message(request.params.capabilities.size());
  auto call = message.init().initCall();
  call.setInterfaceId(request.method.interfaceId);
  call.setMethodId(request.method.ordinal);
  call.initTarget().setImportedCap(importId);
  const bool isAwaited = !request.completion;
  const auto params = initParams(call, isAwaited ? request.chain : 0);

  Lock lock(mutex_);
  checkSendable(request.params);
  const std::shared_ptr<Question> question = openQuestion(request);
  call.setQuestionId(idOf(question->handle));
  question->exportsInParams = writePayload(params, request.params);
  stream_.enqueue(message, std::move(request.params.words), request.params.borrowed);

  if (!question->isReader && !hasReader_ && (isAwaited || runner_ == std::thread::id())) summonWorker();
  if (isAwaited) {
    lock.unlock();
    flush(request.mayBeCancelled ? Clock::time_point{} : request.deadline);
  } else {
    watchDeadline(request.deadline);
    const bool hasOthers = questions_.size() - freeQuestionIds_.size() > 1;
    deliver(lock, request.deadline == kNoDeadline && !request.mayBeCancelled, hasOthers);
  }
  return {question, question->handle};
}

Received Connection::await(Question& question) {
  Lock lock(mutex_);
  while (!question.isSettled) awaitOnce(lock, question);
  leaveChain(question);
  passOnReading();
  if (question.outcome.failure) throw Failure(*question.outcome.failure);
  return std::move(question.outcome.results);
}

void Connection::awaitOnce(Lock& lock, Question& question) {
  if (!question.callbacks.empty()) {
    const std::shared_ptr<Call> call = std::move(question.callbacks.front());
    question.callbacks.erase(question.callbacks.begin());
    if (runner_ == std::this_thread::get_id()) runnerHasMore_ = false;  // the reply must not wait for a batch
    passOnReading();
    lock.unlock();
    run(call);
    lock.lock();
  } else if (question.deadline != kNoDeadline && Clock::now() >= question.deadline) {
    abandon(idOf(question.handle), FailureKind::TimedOut, "the peer did not answer in time");
  } else if (question.isReader && !hasReader_) {
    readOne(lock, question.deadline);
    // A call that has nothing to do with this one must not run on its stack, where it could see locks held.
    if (!jobs_.empty()) summonWorker();
  } else {
    if (question.isReader) sleepers_.push_back(&question);
    question.wakeUp.wait_until(lock, question.deadline);
    std::erase(sleepers_, &question);
  }
}

void Connection::leaveChain(Question& question) {
  if (question.chain == 0) return;
  // The peer chooses chains too, so two threads can be in one, and leave it in any order.
  const auto entry = chains_.find(question.chain);
  Question** link = &entry->second;
  while (*link != &question) link = &(*link)->outerInChain;
  *link = question.outerInChain;
  if (entry->second == nullptr) chains_.erase(entry);
  for (auto& call : question.callbacks) jobs_.emplace_back([this, call] { runOnWorker(call); });
  question.callbacks.clear();
}

void Connection::settle(const std::shared_ptr<Question>& question, Outcome outcome) {
  question->isSettled = true;
  question->outcome = std::move(outcome);
  if (!question->completion) return question->wakeUp.notify_one();
  jobs_.emplace_back([question] { std::exchange(question->completion, nullptr)(question->outcome); });
}

void Connection::cancel(uint64_t handle) {
  const Lock lock(mutex_);
  const uint32_t id = idOf(handle);
  if (id >= questions_.size() || !questions_[id] || questions_[id]->handle != handle || questions_[id]->isSettled)
    return;
  abandon(id, FailureKind::Cancelled, "the call was cancelled");
}

// An early Finish asks the peer to cancel. The id stays taken until its Return.
void Connection::abandon(uint32_t id, FailureKind kind, const std::string& reason) {
  settle(questions_[id], {.failure = Failure(kind, reason)});
  enqueueFinish(id, true);
  flushOnWorker();
  if (!jobs_.empty()) summonWorker();
}

void Connection::enqueueFinish(uint32_t id, bool releasesResults) {
  Envelope message;
  auto finish = message.init().initFinish();
  finish.setQuestionId(id);
  finish.setReleaseResultCaps(releasesResults);
  stream_.enqueue(message);
}

std::shared_ptr<Question> Connection::closeQuestion(uint32_t id) {
  freeQuestionIds_.push_back(id);
  return std::move(questions_[id]);
}

void Connection::handleReturn(const std::shared_ptr<Message>& message, wire::Return::Reader reply) {
  const uint32_t id = reply.getAnswerId();
  if (id >= questions_.size() || !questions_[id])
    failProtocol(fmt::format("Return for question {}, which is not open", id));
  if (const std::shared_ptr<Question>& question = questions_[id]; !question->isSettled) {
    if (reply.isResults()) {
      settle(question, {.results = readPayload(message, reply.getResults(), nullptr)});
    } else if (reply.isException()) {
      settle(question, {.failure = readFailure(reply.getException())});
    } else {
      failProtocol("a Return has neither results nor an exception");
    }
    enqueueFinish(id, false);  // it travels with the next call, or at the next tick
    scheduleTick();
  }
  const std::shared_ptr<Question> question = closeQuestion(id);
  if (!reply.getReleaseParamCaps()) return;
  for (const uint32_t exportId : question->exportsInParams) exports_.release(exportId, 1);
}

void Connection::handleUnimplemented(wire::Message::Reader echo) {
  if (!echo.isCall() && !echo.isBootstrap()) failProtocol("the peer does not implement a message that it must");
  const uint32_t id = echo.isCall() ? echo.getCall().getQuestionId() : echo.getBootstrap().getQuestionId();
  if (id >= questions_.size() || !questions_[id]) failProtocol("Unimplemented for a message never sent");
  const std::shared_ptr<Question> question = closeQuestion(id);
  if (!question->isSettled)
    settle(question, {.failure = Failure(FailureKind::Unimplemented, "the peer does not take calls")});
  for (const uint32_t exportId : question->exportsInParams) exports_.release(exportId, 1);
}

// One timer, for the earliest deadline of the calls that nobody awaits.
void Connection::watchDeadline(Clock::time_point deadline) {
  if (deadline >= nextDeadline_) return;
  nextDeadline_ = deadline;
  reactor_.after(std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()), [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->deadlineTask();
  });
}

void Connection::deadlineTask() {
  const Lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < nextDeadline_) return;  // an earlier timer has done this one's work, and set another
  nextDeadline_ = kNoDeadline;
  Clock::time_point next = kNoDeadline;
  for (const auto& question : questions_) {
    if (!question || question->isSettled || !question->completion) continue;
    if (question->deadline <= now) {
      abandon(idOf(question->handle), FailureKind::TimedOut, "the peer did not answer in time");
    } else {
      next = std::min(next, question->deadline);
    }
  }
  watchDeadline(next);
}

}  // namespace cilbridge::rpc
