#include "interop/remoting/rpc/message_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include "interop/remoting/rpc/failure.h"

namespace cilbridge::rpc {
namespace {

constexpr size_t kWordBytes = sizeof(capnp::word);
constexpr size_t kReadBufferBytes = 16384;
constexpr size_t kFirstChunkWords = 64;
constexpr size_t kLargeChunkWords = 2048;  // larger content is sent from where it is
constexpr size_t kPiecesPerSend = 16;
constexpr std::chrono::microseconds kSpin{50};
constexpr size_t kMaxSpinPenalty = 1024;
constexpr size_t kSpinsToForgive = 8;
// Pointers may overlap, so a small message could otherwise unfold into a huge value.
constexpr size_t kTraversalsPerMessage = 4;
constexpr size_t kTraversalSlackWords = 256;

capnp::ReaderOptions readerOptions(size_t words) {
  capnp::ReaderOptions options;
  options.traversalLimitInWords = words * kTraversalsPerMessage + kTraversalSlackWords;
  return options;
}

// The table is the segment count less one, then each segment's size in words, padded to a whole word.
size_t tableBytes(size_t segments) { return (segments / 2 + 1) * kWordBytes; }

size_t wordsIn(const Borrowed& segment) { return (segment.bytes.size() + kWordBytes - 1) / kWordBytes; }

void appendTable(encoding::Words& out, kj::ArrayPtr<const kj::ArrayPtr<const capnp::word>> envelope,
                 size_t contentWords, std::span<const Borrowed> borrowed) {
  size_t entries = 0;
  const auto append = [&](encoding::Word entry) {
    if (entries++ % 2 == 0) return out.push_back(entry);
    out.back() |= entry << encoding::pointer::kUpperShift;
  };
  append(envelope.size() + borrowed.size() - (contentWords == 0 ? 1 : 0));
  for (const auto& segment : envelope) append(segment.size());
  if (contentWords != 0) append(contentWords);
  for (const Borrowed& segment : borrowed) append(wordsIn(segment));
}

encoding::Segment asSegment(kj::ArrayPtr<const capnp::word> words) {
  return {reinterpret_cast<const encoding::Word*>(words.begin()), words.size()};
}

}  // namespace

Message::Message(kj::Array<capnp::word> words)
    : words_(std::move(words)), reader_(words_, readerOptions(words_.size())), decoder_(asSegment(words_)) {}

MessageStream::MessageStream(Socket socket, const Limits& limits, std::unique_ptr<TlsSession> tls)
    : socket_(std::move(socket)),
      tls_(std::move(tls)),
      limits_(limits),
      buffer_(std::max(kReadBufferBytes, tableBytes(limits.segments))) {}

std::shared_ptr<Message> MessageStream::read(Clock::time_point deadline) {
  for (;;) {
    if (message_ == nullptr) {
      if (const auto bytes = nextMessageBytes()) startMessage(*bytes);
    }
    if (message_ != nullptr && filled_ == message_.asBytes().size()) {
      return std::make_shared<Message>(std::move(message_));
    }
    if (!receive(deadline)) return nullptr;
  }
}

bool MessageStream::hasBufferedMessage() const {
  try {
    return nextMessageBytes().has_value() || (tls_ && tls_->hasReceived());
  } catch (const Failure&) {
    return true;  // the next read reports it
  }
}

uint32_t MessageStream::tableEntry(size_t index) const {
  uint32_t entry = 0;
  std::memcpy(&entry, &buffer_[begin_ + index * sizeof entry], sizeof entry);
  return entry;
}

size_t MessageStream::segmentCount() const {
  const size_t count = size_t{tableEntry(0)} + 1;
  if (count > limits_.segments) {
    throw Failure(FailureKind::Failed,
                  fmt::format("a message of {} segments is over the limit of {}", count, limits_.segments));
  }
  return count;
}

std::optional<size_t> MessageStream::nextMessageBytes() const {
  if (bufferedBytes() < sizeof(uint32_t)) return std::nullopt;
  const size_t segments = segmentCount();
  size_t bytes = tableBytes(segments);
  if (bufferedBytes() < bytes) return std::nullopt;
  for (size_t i = 1; i <= segments; ++i) bytes += tableEntry(i) * kWordBytes;
  const size_t limit = isTrusted_ ? limits_.messageBytes : limits_.untrustedMessageBytes;
  if (bytes > limit) {
    throw Failure(FailureKind::Failed, fmt::format("a message of {} bytes is over the limit of {}", bytes, limit));
  }
  return bytes;
}

void MessageStream::startMessage(size_t bytes) {
  if (!isTrusted_) {
    untrustedBytes_ += bytes;
    if (untrustedBytes_ > limits_.untrustedBytes) {
      throw Failure(FailureKind::Failed, fmt::format("no token came in the first {} bytes", limits_.untrustedBytes));
    }
  }
  message_ = kj::heapArray<capnp::word>(bytes / kWordBytes);
  filled_ = std::min(bytes, bufferedBytes());
  std::memcpy(message_.asBytes().begin(), &buffer_[begin_], filled_);
  begin_ += filled_;
}

// The rest of a message that has started goes straight to its place; all else goes through the buffer.
bool MessageStream::receive(Clock::time_point deadline) {
  std::memmove(buffer_.data(), buffer_.data() + begin_, bufferedBytes());
  end_ -= std::exchange(begin_, 0);

  const bool isStarted = message_ != nullptr;
  size_t& used = isStarted ? filled_ : end_;
  const auto whole =
      isStarted ? std::as_writable_bytes(std::span(message_.begin(), message_.size())) : std::span(buffer_);
  size_t bytes = deadline != Clock::time_point{} ? spin(whole.subspan(used)) : 0;
  if (bytes == 0) bytes = receiveInto(whole.subspan(used), deadline);
  used += bytes;
  return bytes != 0;
}

size_t MessageStream::receiveInto(std::span<std::byte> space, Clock::time_point deadline) {
  return tls_ ? tls_->receive(socket_, space, deadline) : socket_.receive(space, deadline);
}

// Going to sleep and being woken costs more than a quick reply does. Each time that this does not pay, because the peer
// is slow or the cores are busy, it is left out for twice as long.
size_t MessageStream::spin(std::span<std::byte> space) {
  if (waitsBeforeSpin_ != 0) {
    --waitsBeforeSpin_;
    return 0;
  }
  const Clock::time_point end = Clock::now() + kSpin;
  do {
    if (const size_t bytes = receiveInto(space, {})) {
      spinPenalty_ -= (spinPenalty_ + kSpinsToForgive - 1) / kSpinsToForgive;
      return bytes;
    }
    std::this_thread::yield();  // the peer may be on this core
  } while (Clock::now() < end);
  waitsBeforeSpin_ = spinPenalty_ = std::min(2 * spinPenalty_ + 1, kMaxSpinPenalty);
  return 0;
}

void MessageStream::enqueue(capnp::MessageBuilder& envelope, encoding::Words content,
                            std::span<const Borrowed> borrowed) {
  const auto segments = envelope.getSegmentsForOutput();
  const std::lock_guard lock(queueMutex_);
  if (queue_.empty() || queue_.back().borrowed.owner || queue_.back().words.size() >= kLargeChunkWords) {
    queue_.emplace_back().words.reserve(kFirstChunkWords);
  }
  encoding::Words& chunk = queue_.back().words;
  const size_t start = chunk.size();
  appendTable(chunk, segments, content.size(), borrowed);
  for (const auto& segment : segments) chunk.insert(chunk.end(), asSegment(segment).begin(), asSegment(segment).end());
  queuedBytes_ += (chunk.size() - start + content.size()) * kWordBytes;
  if (content.size() < kLargeChunkWords) {
    chunk.insert(chunk.end(), content.begin(), content.end());
  } else {
    queue_.push_back({std::move(content)});
  }
  for (const Borrowed& segment : borrowed) enqueueBorrowed(segment);
}

// A last word that it does not fill is copied, and padded.
void MessageStream::enqueueBorrowed(const Borrowed& segment) {
  const size_t rest = segment.bytes.size() % kWordBytes;
  queuedBytes_ += wordsIn(segment) * kWordBytes;
  queue_.push_back({.borrowed = {segment.bytes.first(segment.bytes.size() - rest), segment.owner}});
  if (rest != 0) std::memcpy(&queue_.emplace_back().words.emplace_back(), segment.bytes.last(rest).data(), rest);
}

bool MessageStream::flush(Clock::time_point deadline) {
  std::unique_lock writing(writeMutex_, std::try_to_lock);
  if (!writing.owns_lock() && !writing.try_lock_until(deadline)) return false;
  while (sentChunks_ < sending_.size() || takeQueued()) {
    if (!sendSome() && !awaitRoom(deadline)) return false;
  }
  while (tls_ && !tls_->drain(socket_)) {
    if (!awaitRoom(deadline)) return false;
  }
  return true;
}

bool MessageStream::takeQueued() {
  sending_.clear();
  sentChunks_ = 0;
  const std::lock_guard lock(queueMutex_);
  sending_.swap(queue_);
  return !sending_.empty();
}

bool MessageStream::sendSome() {
  std::array<iovec, kPiecesPerSend> pieces{};
  const size_t count = std::min(pieces.size(), sending_.size() - sentChunks_);
  for (size_t i = 0; i < count; ++i) {
    const auto bytes = sending_[sentChunks_ + i].bytes().subspan(i == 0 ? sentBytes_ : 0);
    pieces[i] = {const_cast<std::byte*>(bytes.data()), bytes.size()};
  }
  const size_t sent = tls_ ? tls_->send(socket_, {pieces.data(), count}) : socket_.send({pieces.data(), count});
  queuedBytes_ -= sent;
  sentBytes_ += sent;
  while (sentChunks_ < sending_.size() && sentBytes_ >= sending_[sentChunks_].bytes().size()) {
    sentBytes_ -= sending_[sentChunks_++].bytes().size();
  }
  return sent != 0;
}

bool MessageStream::awaitRoom(Clock::time_point deadline) const {
  const Clock::time_point now = Clock::now();
  if (deadline <= now + limits_.stalledWrite) return now < deadline && socket_.awaitWritable(deadline);
  if (socket_.awaitWritable(now + limits_.stalledWrite)) return true;
  throw Failure(FailureKind::Overloaded, "the peer has stopped reading");
}

}  // namespace cilbridge::rpc
