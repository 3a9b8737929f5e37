#pragma once

#include <capnp/message.h>
#include <capnp/serialize.h>

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "interop/remoting/rpc/limits.h"
#include "interop/remoting/rpc/socket.h"

namespace cilbridge::rpc {

// A message from the peer. Its reader checks every pointer, and throws kj::Exception at a bad one.
class Message {
 public:
  Message(kj::Array<capnp::word> words, const Limits& limits);

  capnp::MessageReader& reader() { return reader_; }

 private:
  kj::Array<capnp::word> words_;
  capnp::FlatArrayMessageReader reader_;
};

// Cap'n Proto's standard framing on a socket. One thread reads at a time; any number may write.
class MessageStream {
 public:
  MessageStream(Socket socket, const Limits& limits);

  const Socket& socket() const { return socket_; }

  // Null if the deadline came first; what has arrived by then is kept. Throws Failure.
  std::unique_ptr<Message> read(Clock::time_point deadline);
  bool hasBufferedMessage() const;

  // Throws Failure if the peer would refuse the message for its size.
  void checkSize(capnp::MessageBuilder& message) const;
  // Sends what is held and then the message, waiting for room. Throws Failure.
  void write(capnp::MessageBuilder& message);
  // Keeps a small message for the next write or flush. Never waits, so the reading thread may use it.
  void hold(capnp::MessageBuilder& message);
  // Sends what is held, as far as that needs no waiting. Returns whether all of it went.
  bool flush();

 private:
  size_t bufferedBytes() const { return end_ - begin_; }
  size_t segmentCount() const;
  uint32_t tableEntry(size_t index) const;
  std::optional<size_t> nextMessageBytes() const;
  void startMessage(size_t bytes);
  bool receive(Clock::time_point deadline);

  Socket socket_;
  Limits limits_;

  std::vector<uint8_t> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  kj::Array<capnp::word> message_;  // the one being received, once its size is known
  size_t filled_ = 0;

  std::mutex writeMutex_;
  std::mutex heldMutex_;  // taken after writeMutex_, and never across a wait
  std::vector<uint8_t> held_;
};

}  // namespace cilbridge::rpc
