#include "interop/remoting/rpc/connection.h"

#include "interop/remoting/rpc/question.h"

namespace cilbridge::rpc {
namespace {

constexpr std::chrono::milliseconds kTick{1};
// How long a worker waits for the next call before it leaves the socket to the reactor.
constexpr std::chrono::milliseconds kLinger{2};

}  // namespace

Connection::Connection(Reactor& reactor, Socket socket, std::shared_ptr<Service> bootstrap, const Limits& limits)
    : reactor_(reactor),
      limits_(limits),
      stream_(std::move(socket), limits),
      bootstrap_(std::move(bootstrap)),
      answers_(limits.openAnswers) {}

void Connection::start() { tickTask(); }

void Connection::close(const Failure& reason) {
  const Lock lock(mutex_);
  closeLocked(reason);
}

void Connection::closeLocked(const Failure& reason) {
  if (failure_) return;
  failure_.emplace(FailureKind::Disconnected, reason.what());
  try {
    capnp::MallocMessageBuilder abort(kFirstSegmentWords);
    writeAbort(abort, reason);
    stream_.hold(abort);
    stream_.flush();
  } catch (const Failure&) {
    // The peer is gone or does not read, so it learns only that the socket closed.
  }
  stream_.socket().shutDown();
  for (const auto& entry : questions_) entry.second->wakeUp.notify_one();
}

Connection::ReadOutcome Connection::readOne(Lock& lock, Clock::time_point deadline) {
  ReadOutcome outcome;
  hasReader_ = true;
  lock.unlock();
  try {
    std::unique_ptr<Message> message = stream_.read(deadline);
    lock.lock();
    outcome.gotMessage = message != nullptr;
    if (message && !failure_) outcome.call = handle(std::move(message));
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    closeLocked(currentFailure());
  }
  hasReader_ = false;
  return outcome;
}

std::optional<Connection::IncomingCall> Connection::handle(std::unique_ptr<Message> message) {
  const auto root = message->reader().getRoot<wire::Message>();
  switch (root.which()) {
    case wire::Message::CALL: return admit(std::move(message), root.getCall());
    case wire::Message::RETURN: handleReturn(std::move(message), root.getReturn()); break;
    case wire::Message::BOOTSTRAP: handleBootstrap(root.getBootstrap()); break;
    case wire::Message::UNIMPLEMENTED: handleUnimplemented(root.getUnimplemented()); break;
    case wire::Message::FINISH:
      answers_.finish(root.getFinish().getQuestionId(), root.getFinish().getReleaseResultCaps());
      break;
    case wire::Message::RELEASE:
      answers_.release(root.getRelease().getId(), root.getRelease().getReferenceCount());
      break;
    case wire::Message::ABORT:
      throw Failure(FailureKind::Disconnected,
                    std::string("the peer closed the connection: ") + root.getAbort().getReason().cStr());
    default: {
      capnp::MallocMessageBuilder echo(kFirstSegmentWords);
      echo.initRoot<wire::Message>().setUnimplemented(root);
      stream_.hold(echo);
      stream_.flush();
    }
  }
  return std::nullopt;
}

void Connection::passOnReading() {
  if (Question* next = hasReader_ ? nullptr : sleepingQuestion()) next->wakeUp.notify_one();
  scheduleTick();
}

void Connection::scheduleTick() {
  if (isTickDue_ || failure_) return;
  isTickDue_ = true;
  reactor_.after(kTick, [self = shared_from_this()] { self->tickTask(); });
}

void Connection::tickTask() {
  const Lock lock(mutex_);
  isTickDue_ = false;
  if (failure_) return;
  try {
    if (!stream_.flush()) scheduleTick();
  } catch (const Failure&) {
    // The reader meets the end of the stream too, but only after any replies that came before it.
  }
  if (hasReader_) return;
  if (stream_.hasBufferedMessage()) {
    reactor_.workers().post([self = shared_from_this()] { self->readTask(); });
  } else if (!isWatched_) {
    isWatched_ = true;
    reactor_.whenReadable(stream_.socket().descriptor(), [self = shared_from_this()] { self->readableTask(); });
  }
}

void Connection::readableTask() {
  const Lock lock(mutex_);
  isWatched_ = false;
  if (!hasReader_ && !failure_) reactor_.workers().post([self = shared_from_this()] { self->readTask(); });
}

void Connection::readTask() {
  Lock lock(mutex_);
  Clock::time_point deadline = Clock::now();
  while (!hasReader_ && !failure_ && sleepingQuestion() == nullptr) {
    const ReadOutcome outcome = readOne(lock, deadline);
    if (!outcome.gotMessage) break;
    if (outcome.call) {
      passOnReading();
      lock.unlock();
      run(*outcome.call);
      lock.lock();
      deadline = Clock::now() + kLinger;
    }
  }
  passOnReading();
}

}  // namespace cilbridge::rpc
