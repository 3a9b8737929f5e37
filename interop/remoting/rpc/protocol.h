#pragma once

#include <capnp/message.h>
#include <capnp/rpc.capnp.h>

#include <array>
#include <cstdint>

#include "interop/remoting/encoding/decoder.h"
#include "interop/remoting/rpc/failure.h"

// The parts of rpc.capnp's messages that its generated accessors do not cover.
namespace cilbridge::rpc {

namespace wire = capnp::rpc;

// Room for a message in one segment, apart from its content.
constexpr unsigned envelopeWords(size_t capabilities = 0) {
  constexpr unsigned kFixedWords = 16;
  return kFixedWords + 2 * static_cast<unsigned>(capabilities);
}

// Builds such a message, on the stack if it is small.
class Envelope {
 public:
  explicit Envelope(size_t capabilities = 0)
      : large_(envelopeWords(capabilities) > small_.size() ? envelopeWords(capabilities) : 0),
        builder_(large_.empty() ? asWords(small_) : asWords(large_)) {}

  wire::Message::Builder init() { return builder_.initRoot<wire::Message>(); }
  operator capnp::MessageBuilder&() { return builder_; }  // NOLINT(google-explicit-constructor)

 private:
  static constexpr size_t kUsualCapabilities = 4;

  static kj::ArrayPtr<capnp::word> asWords(std::span<encoding::Word> words) {
    return {reinterpret_cast<capnp::word*>(words.data()), words.size()};
  }

  std::array<encoding::Word, envelopeWords(kUsualCapabilities)> small_{};
  encoding::Words large_;
  capnp::MallocMessageBuilder builder_;
};

[[noreturn]] void failProtocol(const std::string& violation);

Failure readFailure(wire::Exception::Reader exception);
void writeFailure(wire::Return::Builder answer, const Failure& failure);
void writeAbort(capnp::MessageBuilder& message, const Failure& failure);

// A payload's content is the message's second segment, which starts with its root pointer.
void writeContent(wire::Payload::Builder payload, encoding::Word root);
encoding::Pointer findContent(wire::Payload::Reader payload, const encoding::Decoder& decoder);

// A call's chain is in a data word of its Payload, which has none in rpc.capnp, so stock peers send 0 and ignore ours.
wire::Payload::Builder initParams(wire::Call::Builder call, uint64_t chain);
uint64_t readChain(wire::Payload::Reader params);

}  // namespace cilbridge::rpc
