#include "runtime/verifier/escapes.h"

#include <algorithm>

namespace cilbridge::verifier {

namespace {

// The most confined of the addresses that can reach each outlet of a call.
struct Escapes {
  void add(Lifetime actual, Lifetime declared) {
    if (declared <= Lifetime::Returnable) toResult = std::max(toResult, actual);
    if (declared == Lifetime::Lasting) toReferents = std::max(toReferents, actual);
  }

  Lifetime toResult = Lifetime::Lasting;  // and to out parameters
  Lifetime toReferents = Lifetime::Lasting;
  Provenance refStructAddress;  // no ref struct holds the address of another, so one that is returned is an argument
};

bool pointsToRefStruct(const Value& value) { return value.kind == Kind::Address && value.provenance.targets.any(); }

}  // namespace

Provenance traceEscapes(Frame& frame, Method& callee, const Contract& contract, std::span<const Value> arguments) {
  const std::span<const Parameter> parameters = std::span(contract.parameters).last(arguments.size());
  // IL lets a method read an out parameter, or leave it as it was. Only the framework is trusted not to.
  const bool isTrusted = callee.module() != nullptr && callee.module()->assembly().isFramework();

  Escapes escapes;
  for (size_t i = 0; i < arguments.size(); i++) {
    const Provenance& given = arguments[i].provenance;
    const Parameter& parameter = parameters[i];
    escapes.add(given.lifetime, arguments[i].kind == Kind::Address ? parameter.address : parameter.content);
    if (!pointsToRefStruct(arguments[i])) continue;
    if (!parameter.isOut || !isTrusted) escapes.add(frame.lifetimeAt(arguments[i]), parameter.content);
    if (parameter.address <= Lifetime::Returnable) escapes.refStructAddress.join({given.lifetime, {}, given.targets});
  }

  const auto isWritten = [&](size_t i) {
    return pointsToRefStruct(arguments[i]) && parameters[i].access == Access::Writable;
  };
  for (size_t i = 0; i < arguments.size(); i++) {
    if (!isWritten(i) || !parameters[i].isOut) continue;
    frame.storeAt(arguments[i], escapes.toResult, i == 0 && isTrusted && callee.isConstructor());
  }
  // Another argument may lead to the same ref struct as an out one, and so show the callee what it has put there.
  for (size_t i = 0; i < arguments.size(); i++) {
    if (pointsToRefStruct(arguments[i]) && !parameters[i].isOut)
      escapes.add(frame.lifetimeAt(arguments[i]), parameters[i].content);
  }
  for (size_t i = 0; i < arguments.size(); i++) {
    if (isWritten(i) && !parameters[i].isOut) frame.storeAt(arguments[i], escapes.toReferents, false);
  }

  Type& result = *contract.result;
  const bool returnsRefStructAddress = result.kind() == types::TypeKind::ByRef && mayBeRefStruct(*result.element());
  Provenance provenance = returnsRefStructAddress ? escapes.refStructAddress : Provenance{escapes.toResult};
  provenance.access = contract.resultAccess;
  return provenance;
}

}  // namespace cilbridge::verifier
