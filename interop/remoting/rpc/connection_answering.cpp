#include <fmt/core.h>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

wire::Return::Builder initReturn(capnp::MessageBuilder& message, uint32_t questionId) {
  auto reply = message.initRoot<wire::Message>().initReturn();
  reply.setAnswerId(questionId);
  return reply;
}

}  // namespace

void Connection::refuseNewCalls() {
  const Lock lock(mutex_);
  refusesCalls_ = true;
}

bool Connection::awaitRunningCalls(Clock::time_point deadline) {
  Lock lock(mutex_);
  return callEnded_.wait_until(lock, deadline, [this] { return runningCalls_ == 0; });
}

void Connection::handleBootstrap(wire::Bootstrap::Reader bootstrap) {
  const uint32_t id = bootstrap.getQuestionId();
  answers_.open(id);
  if (!bootstrap_) return refuse(id, Failure(FailureKind::Failed, "this peer serves no object"));
  capnp::MallocMessageBuilder message(kFirstSegmentWords);
  writeCapability(initReturn(message, id).initResults(), answers_.answerWith(id, bootstrap_));
  stream_.hold(message);
  stream_.flush();
}

std::optional<Connection::IncomingCall> Connection::admit(std::unique_ptr<Message> message, wire::Call::Reader call) {
  const uint32_t id = call.getQuestionId();
  std::shared_ptr<Service> target = answers_.resolve(call.getTarget());
  answers_.open(id);
  if (!target) {
    refuse(id, Failure(FailureKind::Failed, "the call is pipelined on a result that is not a capability"));
  } else if (!call.getSendResultsTo().isCaller()) {
    refuse(id, Failure(FailureKind::Unimplemented, "results can go only to the caller"));
  } else if (refusesCalls_) {
    refuse(id, Failure(FailureKind::Disconnected, "the server is shutting down"));
  } else if (runningCalls_ >= limits_.callsInFlight) {
    refuse(id, Failure(FailureKind::Overloaded, fmt::format("more than {} calls are in flight", runningCalls_)));
  } else {
    ++runningCalls_;
    return IncomingCall{std::move(message), call, std::move(target)};
  }
  return std::nullopt;
}

void Connection::refuse(uint32_t questionId, const Failure& failure) {
  capnp::MallocMessageBuilder message(kFirstSegmentWords);
  writeFailure(initReturn(message, questionId), failure);
  answers_.markReturned(questionId);
  stream_.hold(message);
  if (!stream_.flush()) scheduleTick();
}

void Connection::run(const IncomingCall& incoming) {
  const uint32_t id = incoming.call.getQuestionId();
  std::optional<capnp::MallocMessageBuilder> message(std::in_place, kFirstSegmentWords);
  const auto failCall = [&] { writeFailure(initReturn(message.emplace(kFirstSegmentWords), id), currentFailure()); };
  try {
    incoming.target->dispatch({incoming.call.getInterfaceId(), incoming.call.getMethodId()},
                              incoming.call.getParams().getContent(),
                              initReturn(*message, id).initResults().getContent());
  } catch (...) {
    failCall();
  }
  try {
    stream_.checkSize(*message);
  } catch (const Failure&) {
    failCall();
  }
  sendReturn(id, *message);
  const Lock lock(mutex_);
  --runningCalls_;
  callEnded_.notify_all();
}

void Connection::sendReturn(uint32_t questionId, capnp::MessageBuilder& message) {
  {
    // Before the write, as the peer may use the id again as soon as it has read this.
    const Lock lock(mutex_);
    answers_.markReturned(questionId);
  }
  try {
    stream_.write(message);
  } catch (const Failure& failure) {
    close(failure);
  }
}

}  // namespace cilbridge::rpc
