#include "interop/remoting/rpc/gate.h"

#include "interop/remoting/encoding/encoder.h"
#include "interop/remoting/encoding/interface_ids.h"
#include "interop/remoting/rpc/connection.h"

namespace cilbridge::rpc {
namespace {

constexpr encoding::StructSize kOnePointer{0, 1};

// In a time that depends on the guess's length alone.
bool isSameSecret(std::string_view secret, std::string_view guess) {
  size_t difference = secret.size() ^ guess.size();
  for (size_t i = 0; i < guess.size(); ++i) difference |= static_cast<uint8_t>(guess[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

encoding::Target firstPointerOf(const Received& received) {
  return received.decoder().follow(received.decoder().structAt(received.content).pointer(0));
}

}  // namespace

void Gate::dispatch(const std::shared_ptr<Call>& call) {
  if (call->method.interfaceId != encoding::kGateInterfaceId || call->method.ordinal != 0) {
    throw Failure(FailureKind::Unimplemented, "over TCP and TLS the bootstrap object is a Gate: call its enter first");
  }
  if (!token_.empty() && !isSameSecret(token_, encoding::Decoder::textOf(firstPointerOf(call->params)))) {
    const Failure refusal(FailureKind::Failed, "the token is wrong");
    call->fail(refusal);
    return call->connection().close(refusal);  // one guess a connection
  }
  isOpen_ = true;
  call->connection().setTrusted(true);
  encoding::Encoder results(limits_.messageBytes);
  results.setCapability(results.addStruct(encoding::Encoder::kRoot, kOnePointer), 0);
  call->reply({std::move(results).finish(), {{.local = service_}}});
}

std::shared_ptr<Import> Gate::enter(Import& gate, const std::string& token, const Limits& limits) {
  encoding::Encoder params(limits.untrustedMessageBytes);
  params.addText(params.addStruct(encoding::Encoder::kRoot, kOnePointer), token);
  const Received results = gate.call({.method = {encoding::kGateInterfaceId},
                                      .params = {std::move(params).finish()},
                                      .deadline = Clock::now() + limits.handshake});
  const encoding::Target service = firstPointerOf(results);
  if (service.kind != encoding::Target::Kind::Capability || !results.capability(service.count).remote) {
    failProtocol("the gate returned no object");
  }
  return results.capability(service.count).remote;
}

}  // namespace cilbridge::rpc
