#include "interop/remoting/rpc/message_stream.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <span>
#include <system_error>

#include "interop/remoting/rpc/failure.h"

namespace cilbridge::rpc {
namespace {

constexpr size_t kWordBytes = sizeof(capnp::word);
constexpr size_t kReadBufferBytes = 8192;
// Pointers may overlap, so a small message could otherwise unfold into a huge value.
constexpr size_t kTraversalsPerMessage = 4;
constexpr size_t kTraversalSlackWords = 256;

capnp::ReaderOptions readerOptions(size_t words, const Limits& limits) {
  capnp::ReaderOptions options;
  options.traversalLimitInWords = words * kTraversalsPerMessage + kTraversalSlackWords;
  options.nestingLimit = limits.nesting;
  return options;
}

// The table is the segment count less one, then each segment's size in words, padded to a whole word.
size_t tableBytes(size_t segments) { return (segments / 2 + 1) * kWordBytes; }

void appendBytes(std::vector<uint8_t>& out, const void* data, size_t size) {
  const auto* bytes = static_cast<const uint8_t*>(data);
  out.insert(out.end(), bytes, bytes + size);
}

void appendTable(std::vector<uint8_t>& out, capnp::MessageBuilder& message) {
  const auto append = [&](size_t value) {
    const auto entry = static_cast<uint32_t>(value);
    appendBytes(out, &entry, sizeof entry);
  };
  const auto segments = message.getSegmentsForOutput();
  append(segments.size() - 1);
  for (const auto& segment : segments) append(segment.size());
  if (segments.size() % 2 == 0) append(0);
}

void checkMessageBytes(size_t bytes, const Limits& limits) {
  if (bytes > limits.messageBytes) {
    throw Failure(FailureKind::Failed,
                  fmt::format("a message of {} bytes is over the limit of {}", bytes, limits.messageBytes));
  }
}

// The bytes that a socket call moved; none if it would have had to wait.
size_t transferred(ssize_t result) {
  if (result >= 0) return static_cast<size_t>(result);
  if (errno == EAGAIN || errno == EINTR) return 0;
  throw Failure(FailureKind::Disconnected, "the connection was lost: " + std::generic_category().message(errno));
}

// Returns the pieces that remain.
std::span<iovec> sendSome(const Socket& socket, std::span<iovec> pieces) {
  const msghdr header{.msg_iov = pieces.data(), .msg_iovlen = std::min<size_t>(pieces.size(), IOV_MAX)};
  size_t sent = transferred(::sendmsg(socket.descriptor(), &header, MSG_DONTWAIT | MSG_NOSIGNAL));
  while (!pieces.empty() && sent >= pieces.front().iov_len) {
    sent -= pieces.front().iov_len;
    pieces = pieces.subspan(1);
  }
  if (!pieces.empty()) {
    pieces.front() = {static_cast<uint8_t*>(pieces.front().iov_base) + sent, pieces.front().iov_len - sent};
  }
  return pieces;
}

}  // namespace

Message::Message(kj::Array<capnp::word> words, const Limits& limits)
    : words_(std::move(words)), reader_(words_, readerOptions(words_.size(), limits)) {}

MessageStream::MessageStream(Socket socket, const Limits& limits)
    : socket_(std::move(socket)), limits_(limits), buffer_(std::max(kReadBufferBytes, tableBytes(limits.segments))) {}

std::unique_ptr<Message> MessageStream::read(Clock::time_point deadline) {
  for (;;) {
    if (message_ == nullptr) {
      if (const auto bytes = nextMessageBytes()) startMessage(*bytes);
    }
    if (message_ != nullptr && filled_ == message_.asBytes().size()) {
      return std::make_unique<Message>(std::move(message_), limits_);
    }
    if (!receive(deadline)) return nullptr;
  }
}

bool MessageStream::hasBufferedMessage() const {
  try {
    return nextMessageBytes().has_value();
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
  checkMessageBytes(bytes, limits_);
  return bytes;
}

void MessageStream::startMessage(size_t bytes) {
  message_ = kj::heapArray<capnp::word>(bytes / kWordBytes);
  filled_ = std::min(bytes, bufferedBytes());
  std::memcpy(message_.asBytes().begin(), &buffer_[begin_], filled_);
  begin_ += filled_;
}

// The rest of a message that has started goes straight to its place; all else goes through the buffer.
bool MessageStream::receive(Clock::time_point deadline) {
  if (!socket_.awaitReadable(deadline)) return false;
  std::memmove(buffer_.data(), buffer_.data() + begin_, bufferedBytes());
  end_ -= std::exchange(begin_, 0);

  const bool isStarted = message_ != nullptr;
  auto space = isStarted ? message_.asBytes() : kj::arrayPtr(buffer_.data(), buffer_.size());
  size_t& used = isStarted ? filled_ : end_;
  const ssize_t result = ::recv(socket_.descriptor(), space.begin() + used, space.size() - used, MSG_DONTWAIT);
  if (result == 0) throw Failure(FailureKind::Disconnected, "the peer closed the connection");
  used += transferred(result);
  return true;
}

void MessageStream::checkSize(capnp::MessageBuilder& message) const {
  checkMessageBytes(capnp::computeSerializedSizeInWords(message) * kWordBytes, limits_);
}

void MessageStream::write(capnp::MessageBuilder& message) {
  const std::lock_guard writing(writeMutex_);
  std::vector<uint8_t> front;
  {
    const std::lock_guard holding(heldMutex_);
    front.swap(held_);
  }
  appendTable(front, message);
  std::vector<iovec> pieces{{front.data(), front.size()}};
  for (const auto& segment : message.getSegmentsForOutput()) {
    pieces.push_back({const_cast<capnp::word*>(segment.begin()), segment.asBytes().size()});
  }
  for (auto rest = sendSome(socket_, pieces); !rest.empty(); rest = sendSome(socket_, rest)) {
    if (!socket_.awaitWritable(Clock::now() + limits_.stalledWrite)) {
      throw Failure(FailureKind::Disconnected, "the peer has stopped reading");
    }
  }
}

void MessageStream::hold(capnp::MessageBuilder& message) {
  const std::lock_guard holding(heldMutex_);
  if (held_.size() + capnp::computeSerializedSizeInWords(message) * kWordBytes > limits_.heldBytes) {
    throw Failure(FailureKind::Disconnected, "the peer does not read the replies to its messages");
  }
  appendTable(held_, message);
  for (const auto& segment : message.getSegmentsForOutput()) {
    appendBytes(held_, segment.begin(), segment.asBytes().size());
  }
}

bool MessageStream::flush() {
  const std::unique_lock writing(writeMutex_, std::try_to_lock);
  const std::lock_guard holding(heldMutex_);
  if (writing.owns_lock() && !held_.empty()) {
    const size_t sent =
        transferred(::send(socket_.descriptor(), held_.data(), held_.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
    held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(sent));
  }
  return held_.empty();
}

}  // namespace cilbridge::rpc
