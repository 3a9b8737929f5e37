#include "interop/remoting/rpc/protocol.h"

#include <capnp/any.h>

#include <cstring>

namespace cilbridge::rpc {
namespace {

// Newer versions of rpc.capnp give Exception a third pointer, `details`: a list of {detailId :UInt64, data :Data}.
constexpr uint16_t kExceptionDataWords = 1;
constexpr uint16_t kDetailsPointer = 2;

constexpr uint16_t kParamsPointer = 1;  // of Call
constexpr uint16_t kPayloadPointers = 2;

FailureKind onTheWire(FailureKind kind) { return kind <= FailureKind::Unimplemented ? kind : FailureKind::Failed; }

Failure::Details readDetails(capnp::AnyStruct::Reader exception) {
  Failure::Details details;
  const auto pointers = exception.getPointerSection();
  if (pointers.size() <= kDetailsPointer) return details;
  for (const auto detail : pointers[kDetailsPointer].getAs<capnp::AnyList>().as<capnp::List<capnp::AnyStruct>>()) {
    uint64_t id = 0;
    if (detail.getDataSection().size() < sizeof id || detail.getPointerSection().size() == 0) continue;
    std::memcpy(&id, detail.getDataSection().begin(), sizeof id);
    const auto data = detail.getPointerSection()[0].getAs<capnp::Data>();
    details[id].assign(data.begin(), data.end());
  }
  return details;
}

void writeDetails(capnp::AnyPointer::Builder pointer, const Failure::Details& details) {
  auto list = pointer.initAsListOfAnyStruct(1, 1, details.size());
  unsigned index = 0;
  for (const auto& [id, data] : details) {
    auto detail = list[index++];
    std::memcpy(detail.getDataSection().begin(), &id, sizeof id);
    detail.getPointerSection()[0].setAs<capnp::Data>(capnp::Data::Reader(data.data(), data.size()));
  }
}

void writeException(wire::Exception::Builder exception, const Failure& failure) {
  exception.setReason(failure.what());
  exception.setType(static_cast<wire::Exception::Type>(onTheWire(failure.kind())));
}

}  // namespace

Failure currentFailure() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure;
  } catch (const kj::Exception& exception) {
    return {FailureKind::Failed, std::string("malformed message: ") + exception.getDescription().cStr()};
  } catch (const std::exception& exception) {
    return {FailureKind::Failed, exception.what()};
  }
}

void failProtocol(const std::string& violation) { throw Failure(FailureKind::Failed, "protocol error: " + violation); }

Failure readFailure(wire::Exception::Reader exception) {
  const auto kind = static_cast<FailureKind>(exception.getType());
  return {onTheWire(kind), exception.getReason().cStr(), readDetails(exception)};
}

void writeFailure(wire::Return::Builder answer, const Failure& failure) {
  writeException(answer.initException(), failure);
  if (failure.details().empty()) return;
  auto pointer = capnp::AnyStruct::Builder(wire::Return::Builder(answer)).getPointerSection()[0];
  auto widened = pointer.initAsAnyStruct(kExceptionDataWords, kDetailsPointer + 1);
  writeException(widened.as<wire::Exception>(), failure);
  writeDetails(widened.getPointerSection()[kDetailsPointer], failure.details());
}

void writeAbort(capnp::MessageBuilder& message, const Failure& failure) {
  writeException(message.initRoot<wire::Message>().initAbort(), failure);
}

void writeContent(wire::Payload::Builder payload, encoding::Word root) {
  using namespace encoding::pointer;
  constexpr encoding::Word kToSecondSegment = kFar | encoding::Word{1} << kUpperShift;
  const encoding::Word word = (root & kKindMask) == kOther ? root : kToSecondSegment;  // a capability is never far
  // The library cannot point into a segment that it does not own. `content` is the first word after the data.
  std::memcpy(capnp::AnyStruct::Builder(wire::Payload::Builder(payload)).getDataSection().end(), &word, sizeof word);
}

encoding::Pointer findContent(wire::Payload::Reader payload, const encoding::Decoder& decoder) {
  capnp::AnyStruct::Reader fields(payload);
  return fields.getPointerSection().size() == 0 ? encoding::Pointer{}
                                                : decoder.pointerAt(fields.getDataSection().end());
}

wire::Payload::Builder initParams(wire::Call::Builder call, uint64_t chain) {
  auto pointer = capnp::AnyStruct::Builder(wire::Call::Builder(call)).getPointerSection()[kParamsPointer];
  auto widened = pointer.initAsAnyStruct(1, kPayloadPointers);
  std::memcpy(widened.getDataSection().begin(), &chain, sizeof chain);
  return widened.as<wire::Payload>();
}

uint64_t readChain(wire::Payload::Reader params) {
  uint64_t chain = 0;
  const auto data = capnp::AnyStruct::Reader(params).getDataSection();
  if (data.size() >= sizeof chain) std::memcpy(&chain, data.begin(), sizeof chain);
  return chain;
}

}  // namespace cilbridge::rpc
