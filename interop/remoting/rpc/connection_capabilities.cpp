#include <algorithm>

#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

constexpr size_t kMaxPromisePath = 64;
constexpr size_t kSegmentTableWords = 2;

}  // namespace

// Before anything changes, so that a refusal costs only the call.
void Connection::checkSendable(const Payload& payload) const {
  size_t words = kSegmentTableWords + envelopeWords(payload.capabilities.size()) + payload.words.size();
  for (const Borrowed& segment : payload.borrowed)
    words += segment.bytes.size() / sizeof(encoding::Word) + 2;  // padding and table
  if (words * sizeof(encoding::Word) > limits_.messageBytes) {
    throw Failure(FailureKind::Failed, fmt::format("a message of {} bytes is over the limit of {}",
                                                   words * sizeof(encoding::Word), limits_.messageBytes));
  }
  size_t exports = exports_.size();
  for (const Capability& capability : payload.capabilities) {
    if (capability.remote && capability.remote->connection_.get() != this) {
      throw Failure(FailureKind::Failed, "a capability belongs to another connection");
    }
    if (capability.local && !exports_.contains(*capability.local)) ++exports;
  }
  if (exports > limits_.exports || payload.capabilities.size() > limits_.exports) {
    throw Failure(FailureKind::Overloaded, fmt::format("the peer would hold more than {} objects", limits_.exports));
  }
}

// Returns the export ids that it has sent.
std::vector<uint32_t> Connection::writePayload(wire::Payload::Builder out, const Payload& payload) {
  std::vector<uint32_t> ids;
  if (!payload.words.empty()) writeContent(out, payload.words.front());
  if (payload.capabilities.empty()) return ids;
  auto table = out.initCapTable(payload.capabilities.size());
  for (uint32_t i = 0; i < table.size(); ++i) {
    const Capability& capability = payload.capabilities[i];
    if (capability.local) table[i].setSenderHosted(ids.emplace_back(exports_.add(capability.local)));
    if (capability.remote) table[i].setReceiverHosted(capability.remote->id_);
  }
  return ids;
}

// A call waits for the capabilities that are promised to it. Results cannot, and get none for one that is not there
// yet.
Received Connection::readPayload(const std::shared_ptr<Message>& message, wire::Payload::Reader in, Call* call) {
  Received received{.message = message, .content = findContent(in, message->decoder())};
  const auto table = in.getCapTable();
  if (table.size() > limits_.exports)
    failProtocol(fmt::format("a message has more than {} capabilities", limits_.exports));
  received.capabilities.resize(table.size());
  for (uint32_t i = 0; i < table.size(); ++i) {
    Capability& capability = received.capabilities[i];
    switch (const auto entry = table[i]; entry.which()) {
      case wire::CapDescriptor::SENDER_HOSTED: capability.remote = addImport(entry.getSenderHosted()); break;
      case wire::CapDescriptor::SENDER_PROMISE: capability.remote = addImport(entry.getSenderPromise()); break;
      case wire::CapDescriptor::THIRD_PARTY_HOSTED:
        capability.remote = addImport(entry.getThirdPartyHosted().getVineId());
        break;
      case wire::CapDescriptor::RECEIVER_HOSTED: capability.local = exports_.at(entry.getReceiverHosted()); break;
      case wire::CapDescriptor::RECEIVER_ANSWER:
        if (call != nullptr) {
          call->promises_.push_back(readPromise(entry.getReceiverAnswer(), i));
        } else {
          capability = resolve(readPromise(entry.getReceiverAnswer(), i));
        }
        break;
      default: break;
    }
  }
  return received;
}

Call::Promise Connection::readPromise(wire::PromisedAnswer::Reader in, std::optional<uint32_t> parameter) {
  Call::Promise promise{.parameter = parameter, .questionId = in.getQuestionId()};
  const auto found = answers_.find(promise.questionId);
  if (found == answers_.end() || found->second.isFinished) {
    failProtocol(fmt::format("a call is pipelined on question {}, which is not open", promise.questionId));
  }
  if (in.getTransform().size() > kMaxPromisePath) failProtocol("a pipelined call's path is too long");
  for (const auto step : in.getTransform()) {
    if (step.isGetPointerField()) promise.path.push_back(step.getGetPointerField());
  }
  return promise;
}

Capability Connection::resolve(const Call::Promise& promise) const {
  using Kind = encoding::Target::Kind;
  const auto found = answers_.find(promise.questionId);
  if (found == answers_.end() || !found->second.results) return {};
  const Payload& results = *found->second.results;
  const auto decoder = encoding::Decoder::ofSegment(results.words);
  encoding::Target target = decoder.follow(decoder.root());
  for (const uint16_t field : promise.path) {
    if (target.kind != Kind::Struct || target.pointer(field).isFar()) return {};  // only a borrowed list is far
    target = decoder.follow(target.pointer(field));
  }
  return target.kind == Kind::Capability ? results.capabilities.at(target.count) : Capability{};
}

// An Import that has just ended releases the references that it counted, and its successor starts a count of its own.
std::shared_ptr<Import> Connection::addImport(uint32_t id) {
  std::weak_ptr<Import>& known = imports_[id];
  std::shared_ptr<Import> import = known.lock();
  if (!import) known = import = std::make_shared<Import>(shared_from_this(), id);
  ++import->references_;
  return import;
}

void Connection::releaseImport(uint32_t id, uint32_t references) {
  if (isClosed_) return;
  {
    const std::lock_guard lock(releaseMutex_);
    releases_.emplace_back(id, references);
  }
  scheduleTick();
}

void Connection::enqueueReleases() {
  std::unique_lock lock(releaseMutex_);
  const auto releases = std::exchange(releases_, {});
  lock.unlock();
  for (const auto& [id, references] : releases) {
    if (const auto found = imports_.find(id); found != imports_.end() && found->second.expired()) imports_.erase(found);
    Envelope message;
    auto release = message.init().initRelease();
    release.setId(id);
    release.setReferenceCount(references);
    stream_.enqueue(message);
  }
}

// The peer has learnt that an answer is an object of its own, and waits for the calls that it pipelined to come back.
// We refuse those, so there is nothing to wait for.
void Connection::handleDisembargo(wire::Disembargo::Reader disembargo) {
  if (!disembargo.getContext().isSenderLoopback() || !disembargo.getTarget().isPromisedAnswer()) {
    failProtocol("a Disembargo that nothing called for");
  }
  const Capability target = resolve(readPromise(disembargo.getTarget().getPromisedAnswer(), std::nullopt));
  if (!target.remote) failProtocol("a Disembargo does not lead back to its sender");
  Envelope message;
  auto echo = message.init().initDisembargo();
  echo.initTarget().setImportedCap(target.remote->id_);
  echo.getContext().setReceiverLoopback(disembargo.getContext().getSenderLoopback());
  stream_.enqueue(message);
  flushOnWorker();
}

}  // namespace cilbridge::rpc
