#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <memory>
#include <string>

#include "interop/remoting/rpc/message_stream.h"
#include "interop/remoting/rpc/protocol.h"

namespace cilbridge::rpc {

// A peer that writes what a test tells it to.
class RawPeer {
 public:
  explicit RawPeer(const Address& address) : stream_(Socket::connect(address, Limits().handshake), {}) {}

  template <class Fill>
  void send(Fill fill) {
    capnp::MallocMessageBuilder message;
    fill(message.initRoot<wire::Message>());
    stream_.enqueue(message);
    stream_.flush(kNoDeadline);
  }

  void sendBytes(kj::ArrayPtr<const kj::byte> bytes) {
    ::send(stream_.socket().descriptor(), bytes.begin(), bytes.size(), MSG_NOSIGNAL);
  }

  void bootstrap(uint32_t id) {
    send([id](auto message) { message.initBootstrap().setQuestionId(id); });
  }

  wire::Message::Reader receive() {
    last_ = stream_.read(kNoDeadline);
    return last_->reader().getRoot<wire::Message>();
  }

  std::string abortReason() {
    auto message = receive();
    while (!message.isAbort()) message = receive();
    return message.getAbort().getReason().cStr();
  }

  // These two read nothing.
  bool awaitData() const { return await(POLLIN); }
  bool awaitHangUp() const { return await(POLLRDHUP); }

 private:
  bool await(int16_t event) const {
    constexpr int kPatienceMilliseconds = 30'000;
    pollfd watch{.fd = stream_.socket().descriptor(), .events = event};
    return ::poll(&watch, 1, kPatienceMilliseconds) == 1;
  }

  MessageStream stream_;
  std::shared_ptr<Message> last_;
};

}  // namespace cilbridge::rpc
