#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "interop/remoting/rpc/call.h"
#include "interop/remoting/rpc/tls.h"

namespace cilbridge::rpc {

// A message from the peer. The library reads the envelope, and throws kj::Exception at a bad pointer; the decoder is
// for the content.
class Message {
 public:
  explicit Message(kj::Array<capnp::word> words);

  capnp::MessageReader& reader() { return reader_; }
  const encoding::Decoder& decoder() const { return decoder_; }

 private:
  kj::Array<capnp::word> words_;
  capnp::FlatArrayMessageReader reader_;
  encoding::Decoder decoder_;
};

// Cap'n Proto's standard framing on a socket. One thread reads at a time; any number may write. Throws Failure.
class MessageStream {
 public:
  MessageStream(Socket socket, const Limits& limits, std::unique_ptr<TlsSession> tls = nullptr);

  const Socket& socket() const { return socket_; }
  void setTrusted(bool isTrusted) { isTrusted_ = isTrusted; }  // see Limits

  // Null if the deadline came first; what has arrived by then is kept.
  std::shared_ptr<Message> read(Clock::time_point deadline);
  bool hasBufferedMessage() const;

  // Never waits. Content, if there is any, becomes the segment after the envelope's.
  void enqueue(capnp::MessageBuilder& envelope, encoding::Words content = {}, std::span<const Borrowed> borrowed = {});
  size_t queuedBytes() const { return queuedBytes_; }
  // Sends what is queued, waiting for room until the deadline. Returns whether all of it went.
  bool flush(Clock::time_point deadline = {});

 private:
  struct Chunk {
    std::span<const std::byte> bytes() const {
      return borrowed.owner ? borrowed.bytes : std::as_bytes(std::span(words));
    }

    encoding::Words words;
    Borrowed borrowed;  // in place of the words
  };

  void enqueueBorrowed(const Borrowed& segment);
  size_t bufferedBytes() const { return end_ - begin_; }
  size_t segmentCount() const;
  uint32_t tableEntry(size_t index) const;
  std::optional<size_t> nextMessageBytes() const;
  void startMessage(size_t bytes);
  size_t receiveInto(std::span<std::byte> space, Clock::time_point deadline);
  size_t spin(std::span<std::byte> space);
  bool receive(Clock::time_point deadline);
  bool takeQueued();
  bool sendSome();
  bool awaitRoom(Clock::time_point deadline) const;

  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  Limits limits_;
  std::atomic<bool> isTrusted_ = true;
  size_t untrustedBytes_ = 0;

  std::vector<std::byte> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  kj::Array<capnp::word> message_;  // the one being received, once its size is known
  size_t filled_ = 0;
  size_t waitsBeforeSpin_ = 0;
  size_t spinPenalty_ = 0;

  std::timed_mutex writeMutex_;
  std::vector<Chunk> sending_;
  size_t sentChunks_ = 0;
  size_t sentBytes_ = 0;  // of the next chunk

  std::mutex queueMutex_;  // taken after writeMutex_, and never across a wait
  std::vector<Chunk> queue_;
  std::atomic<size_t> queuedBytes_ = 0;  // of both
};

}  // namespace cilbridge::rpc
