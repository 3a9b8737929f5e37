#include "runtime/verifier/overrides.h"

#include "metadata/image.h"
#include "runtime/types/virtual_methods.h"

namespace cilbridge::verifier {

namespace {

void checkAgainst(Frame& frame, Method& overridden) {
  const Contract& declared = frame.members.contractOf(overridden);
  const size_t count = frame.contract.parameters.size();
  if (declared.parameters.size() == count && !honours(frame.contract, declared, count)) {
    frame.unverifiable("the method does more with its references than {} allows", overridden.displayName());
  }
}

void checkExplicitOverrides(Frame& frame) {
  const metadata::Image& image = frame.method.module()->image();
  for (const metadata::Token token : image.methodImplsOf(frame.method.owner().token())) {
    const metadata::MethodImplRow row = image.methodImpl(token);
    const bool mayBeOurs = row.body == frame.method.token() || row.body.table() == metadata::Table::MemberRef;
    if (!mayBeOurs || frame.resolve(row.body) != types::Member(&frame.method)) continue;
    checkAgainst(frame, frame.method.module()->resolveMethod(row.declaration, frame.method.genericContext()));
  }
}

void checkImplicitOverrides(Frame& frame) {
  Method& method = frame.method;
  Type& owner = method.owner();
  if (Type* base = owner.baseType(); base != nullptr && method.slot() < types::virtualSlotCount(*base)) {
    checkAgainst(frame, types::methodInSlot(*base, method.slot()));
  }
  for (Type* implemented : owner.interfaces()) {
    for (Method* declared : implemented->methods()) {
      if (declared->name() != method.name() || !declared->isVirtual()) continue;
      Method* implementation = types::findImplementation(owner, *declared);
      if (implementation != nullptr && &implementation->definition() == &method) checkAgainst(frame, *declared);
    }
  }
}

}  // namespace

void checkOverrides(Frame& frame) {
  if (!frame.contract.movesAddresses || frame.finding) return;
  if (frame.method.isVirtual() || frame.method.isStatic()) checkExplicitOverrides(frame);
  if (frame.method.isVirtual() && !frame.method.owner().isInterface()) checkImplicitOverrides(frame);
}

}  // namespace cilbridge::verifier
