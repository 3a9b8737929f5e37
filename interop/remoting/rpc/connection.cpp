#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

constexpr std::chrono::milliseconds kTick{1};
// How long a worker waits for the next message before it leaves the socket to the reactor.
constexpr std::chrono::milliseconds kLinger{2};
// How long a connection that closes waits for its turn to tell the peer why.
constexpr std::chrono::milliseconds kFarewell{100};
// At this rate, a second worker would only get in the way of the first.
constexpr size_t kBriskJobsPerTick = 16;
// Enough to share the cost of a write, and little enough that the peer works on one batch while we make the next.
constexpr size_t kBatchBytes = 3072;

}  // namespace

Connection::Connection(Reactor& reactor, Socket socket, std::unique_ptr<TlsSession> tls,
                       std::shared_ptr<Service> bootstrap, const Limits& limits)
    : reactor_(reactor),
      limits_(limits),
      stream_(std::move(socket), limits, std::move(tls)),
      bootstrap_(std::move(bootstrap)) {}

void Connection::start() { tickTask(); }

void Connection::closeWhenUnused() {
  const Lock lock(mutex_);
  closesWhenUnused_ = true;
}

void Connection::close(const Failure& reason) {
  const Lock lock(mutex_);
  closeLocked(reason);
}

void Connection::closeLocked(const Failure& reason) {
  if (failure_) return;
  failure_.emplace(FailureKind::Disconnected, reason.what());
  isClosed_ = true;
  try {
    Envelope abort;
    writeAbort(abort, reason);
    stream_.enqueue(abort);
    stream_.flush(Clock::now() + kFarewell);
  } catch (const Failure&) {
    // The peer is gone or does not read, so it learns only that the socket closed.
  }
  stream_.socket().shutDown();

  for (const auto& question : std::exchange(questions_, {})) {
    if (question && !question->isSettled) settle(question, {.failure = failure_});
  }
  for (auto& [id, answer] : std::exchange(answers_, {})) {
    if (answer.onCancel) jobs_.push_back(std::move(answer.onCancel));
    runningCalls_ -= answer.pipelined.size();
  }
  exports_ = {};
  bootstrap_.reset();
  callsEnded_.notify_all();
  if (!jobs_.empty()) summonWorker();
}

// Returns whether there was a message.
bool Connection::readOne(Lock& lock, Clock::time_point deadline) {
  std::shared_ptr<Message> message;
  hasReader_ = true;
  lock.unlock();
  try {
    message = stream_.read(deadline);
    lock.lock();
    if (message && !failure_) handle(message);
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    closeLocked(currentFailure());
  }
  hasReader_ = false;
  return message != nullptr;
}

void Connection::handle(const std::shared_ptr<Message>& message) {
  if (stream_.queuedBytes() > limits_.queuedBytes) {
    throw Failure(FailureKind::Overloaded,
                  fmt::format("more than {} bytes are waiting to be read", limits_.queuedBytes));
  }
  const auto root = message->reader().getRoot<wire::Message>();
  switch (root.which()) {
    case wire::Message::CALL: return handleCall(message, root.getCall());
    case wire::Message::RETURN: return handleReturn(message, root.getReturn());
    case wire::Message::FINISH: return handleFinish(root.getFinish());
    case wire::Message::BOOTSTRAP: return handleBootstrap(root.getBootstrap());
    case wire::Message::RELEASE:
      return exports_.release(root.getRelease().getId(), root.getRelease().getReferenceCount());
    case wire::Message::DISEMBARGO: return handleDisembargo(root.getDisembargo());
    case wire::Message::UNIMPLEMENTED: return handleUnimplemented(root.getUnimplemented());
    case wire::Message::ABORT:
      throw Failure(FailureKind::Disconnected,
                    std::string("the peer closed the connection: ") + root.getAbort().getReason().cStr());
    default: {
      // Resolve too: the peer then goes on forwarding calls to its promise.
      Envelope echo;
      echo.init().setUnimplemented(root);
      stream_.enqueue(echo);
      flushOnWorker();
    }
  }
}

// Sees to it that what is queued gets sent, and releases the lock. If more is expected, a worker does the writing, and
// what is queued by the time it wakes shares the write.
void Connection::deliver(Lock& lock, bool mayWait, bool expectsMore) {
  const bool isRunner = runner_ == std::this_thread::get_id();
  const bool isSmall = stream_.queuedBytes() < kBatchBytes;
  if (isSmall && isRunner && runnerHasMore_) {
    owesFlush_ = true;
    scheduleTick();
    return lock.unlock();
  }
  if (isSmall && expectsMore && !isRunner) {
    flushOnWorker();
    return lock.unlock();
  }
  owesFlush_ = false;
  lock.unlock();
  flush(mayWait || isRunner ? kNoDeadline : Clock::time_point{});
}

// Without the lock. What is left at the deadline goes to a worker.
void Connection::flush(Clock::time_point deadline) {
  try {
    if (stream_.flush(deadline)) return;
    const Lock lock(mutex_);
    flushOnWorker();
  } catch (const Failure& failure) {
    if (failure.kind() == FailureKind::Overloaded) return close(failure);
    stream_.socket().shutDown();  // reading on finds the peer's reason, if it gave one, and then the end of the stream
  }
}

void Connection::flushOnWorker() {
  if (failure_ || std::exchange(isFlushPosted_, true)) return;
  reactor_.workers().post([self = shared_from_this()] {
    Lock lock(self->mutex_);
    // It counts as posted while it waits for room, so a peer that does not read holds up one worker only.
    for (bool isSent = false; !isSent; isSent = self->stream_.queuedBytes() == 0 || self->isClosed_) {
      lock.unlock();
      try {
        self->stream_.flush(kNoDeadline);
      } catch (const Failure& failure) {
        self->close(failure);
      }
      lock.lock();
    }
    self->isFlushPosted_ = false;
  });
}

void Connection::passOnReading() {
  if (!hasReader_ && !sleepers_.empty()) sleepers_.back()->wakeUp.notify_one();
  scheduleTick();
}

void Connection::summonWorker() {
  if (std::exchange(isSummoned_, true)) return;
  reactor_.workers().post([self = shared_from_this()] { self->workTask(); });
}

void Connection::scheduleTick() {
  if (isTickDue_.load() || isTickDue_.exchange(true)) return;
  reactor_.after(kTick, [self = shared_from_this()] { self->tickTask(); });
}

void Connection::tickTask() {
  Lock lock(mutex_);
  isTickDue_ = false;
  const bool isBrisk = std::exchange(jobsSinceTick_, 0) >= kBriskJobsPerTick;
  if (!failure_) enqueueReleases();
  if (closesWhenUnused_ && imports_.empty() && exports_.size() == 0 && freeQuestionIds_.size() == questions_.size()) {
    closeLocked(Failure(FailureKind::Disconnected, "the client has disconnected"));
  }
  const bool needsReader = !hasReader_ && !failure_;
  const bool waitsForThread = busyThreads_ >= limits_.threads && !jobs_.empty() && ++stalledTicks_ < kMaxStalledTicks;
  if (isBrisk || waitsForThread) {
    scheduleTick();
  } else if (!jobs_.empty() || (needsReader && stream_.hasBufferedMessage())) {
    summonWorker();
  } else if (needsReader && !std::exchange(isWatched_, true)) {
    reactor_.whenReadable(stream_.socket().descriptor(), [self = shared_from_this()] { self->readableTask(); });
  }
  if (failure_ || isFlushPosted_ || stream_.queuedBytes() == 0) return;
  lock.unlock();
  flush({});
}

void Connection::readableTask() {
  const Lock lock(mutex_);
  isWatched_ = false;
  if (!hasReader_ && !failure_) summonWorker();
}

void Connection::workTask() {
  Lock lock(mutex_);
  isSummoned_ = false;
  const auto mayRead = [this] { return !hasReader_ && !failure_ && sleepers_.empty(); };
  for (;;) {
    if (!jobs_.empty()) {
      runJob(lock);
    } else if (owesFlush_ && !(mayRead() && stream_.hasBufferedMessage())) {
      owesFlush_ = false;
      lock.unlock();
      flush({});
      lock.lock();
    } else if (!mayRead() || !readOne(lock, Clock::now() + kLinger)) {
      if (jobs_.empty()) break;
    }
  }
  passOnReading();
}

void Connection::runJob(Lock& lock) {
  // Finish and Release often follow, and would make it look as if there were more to do.
  while (jobs_.size() == 1 && !hasReader_ && !failure_ && stream_.hasBufferedMessage() && readOne(lock, {})) {
  }
  if (jobs_.empty()) return;  // another worker took it meanwhile
  Task job = std::move(jobs_.front());
  jobs_.pop_front();
  ++jobsSinceTick_;
  runner_ = std::this_thread::get_id();
  runnerHasMore_ = !jobs_.empty();
  passOnReading();
  lock.unlock();
  job();
  job = nullptr;
  lock.lock();
  if (runner_ == std::this_thread::get_id()) runner_ = {};
}

}  // namespace cilbridge::rpc
