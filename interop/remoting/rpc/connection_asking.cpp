#include <fmt/core.h>

#include "interop/remoting/rpc/connection.h"
#include "interop/remoting/rpc/question.h"

namespace cilbridge::rpc {

Connection::Question::Question(Connection& connection, Kind kind) : connection(connection), kind(kind) {
  const Lock lock(connection.mutex_);
  if (connection.failure_) throw Failure(*connection.failure_);
  if (connection.freeQuestionIds_.empty()) {
    id = static_cast<uint32_t>(connection.questions_.size());
  } else {
    id = connection.freeQuestionIds_.back();
    connection.freeQuestionIds_.pop_back();
  }
  connection.questions_.emplace(id, this);
}

Connection::Question::~Question() {
  const Lock lock(connection.mutex_);
  connection.questions_.erase(id);
  connection.freeQuestionIds_.push_back(id);
  connection.passOnReading();
}

uint32_t Connection::importBootstrap() {
  Question question(*this, Question::Kind::Bootstrap);
  capnp::MallocMessageBuilder message(kFirstSegmentWords);
  message.initRoot<wire::Message>().initBootstrap().setQuestionId(question.id);
  ask(question, message, Clock::now() + limits_.handshake);
  return question.importId;
}

Response Connection::call(uint32_t importId, Request& request) {
  stream_.checkSize(request.message_);
  Question question(*this, Question::Kind::Call);
  auto call = request.message_.getRoot<wire::Message>().getCall();
  call.setQuestionId(question.id);
  call.getTarget().setImportedCap(importId);
  return ask(question, request.message_, kNoDeadline);
}

Response Connection::ask(Question& question, capnp::MessageBuilder& message, Clock::time_point deadline) {
  try {
    stream_.write(message);
  } catch (const Failure&) {
    // Reading on finds the peer's reason, if it gave one, and then the end of the stream.
    stream_.socket().shutDown();
  }
  awaitReply(question, deadline);
  if (question.response) return std::move(*question.response);
  throw Failure(question.failure.value());
}

void Connection::awaitReply(Question& question, Clock::time_point deadline) {
  Lock lock(mutex_);
  while (!question.isSettled()) {
    if (failure_) {
      question.failure = failure_;
    } else if (deadline != kNoDeadline && Clock::now() >= deadline) {
      closeLocked(Failure(FailureKind::Disconnected, "the peer did not answer in time"));
    } else if (hasReader_) {
      question.isAsleep = true;
      question.wakeUp.wait_until(lock, deadline);
      question.isAsleep = false;
    } else if (auto incoming = readOne(lock, deadline).call) {
      // A call that has nothing to do with this one must not run on its stack, where it could see locks held.
      reactor_.workers().post([self = shared_from_this(), call = std::make_shared<IncomingCall>(std::move(*incoming))] {
        self->run(*call);
      });
    }
  }
}

Connection::Question* Connection::sleepingQuestion() const {
  for (const auto& [id, question] : questions_) {
    if (question->isAsleep && !question->isSettled()) return question;
  }
  return nullptr;
}

void Connection::handleReturn(std::unique_ptr<Message> message, wire::Return::Reader reply) {
  const auto found = questions_.find(reply.getAnswerId());
  if (found == questions_.end() || found->second->isSettled()) {
    failProtocol(fmt::format("Return for question {}, which is not open", reply.getAnswerId()));
  }
  Question& question = *found->second;
  if (reply.isResults()) {
    const auto payload = reply.getResults();
    if (question.kind == Question::Kind::Bootstrap) question.importId = readCapability(payload);
    question.response.emplace(std::move(message), payload.getContent());
  } else if (reply.isException()) {
    question.failure = readFailure(reply.getException());
  } else {
    failProtocol("a Return has neither results nor an exception");
  }
  question.wakeUp.notify_one();

  // It travels with the next call, or at the next tick.
  capnp::MallocMessageBuilder finish(kFirstSegmentWords);
  auto body = finish.initRoot<wire::Message>().initFinish();
  body.setQuestionId(question.id);
  body.setReleaseResultCaps(question.kind != Question::Kind::Bootstrap);
  stream_.hold(finish);
}

void Connection::handleUnimplemented(wire::Message::Reader echo) {
  if (!echo.isCall() && !echo.isBootstrap()) failProtocol("the peer does not implement a message that it must");
  const auto found =
      questions_.find(echo.isCall() ? echo.getCall().getQuestionId() : echo.getBootstrap().getQuestionId());
  if (found == questions_.end() || found->second->isSettled()) failProtocol("Unimplemented for a message never sent");
  found->second->failure.emplace(FailureKind::Unimplemented, "the peer does not take calls");
  found->second->wakeUp.notify_one();
}

}  // namespace cilbridge::rpc
