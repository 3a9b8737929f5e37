// Variables, and loads and stores through addresses.

#include <algorithm>

#include "runtime/types/assignability.h"
#include "runtime/verifier/instructions.h"
#include "runtime/verifier/raw_memory.h"

namespace cilbridge::verifier {

namespace {

bool isThisArgument(const Frame& frame, size_t index) { return index == 0 && frame.method.signature().hasThis; }

bool isUnchangedThis(const Frame& frame, size_t index) {
  if (index == frame.copyOfThis) return true;
  return isThisArgument(frame, index) && (!frame.state.isThisReady || frame.scan.variables.front().storeCount == 0);
}

void checkThisIsReady(Frame& frame, size_t index) {
  if (index == 0 && !frame.state.isThisReady) frame.unverifiable("'this' is used before a base constructor has run");
}

// F# empties the stack into locals for a try in the arguments of a base constructor.
bool isSettingThisAside(const Frame& frame, size_t index) {
  if (!frame.isUnreadyThis(frame.peek()) || index < frame.contract.parameters.size()) return false;
  const metadata::VariableUse& use = frame.scan.variables[index];
  const auto guardsStart = [](const metadata::ExceptionClause& clause) { return clause.tryOffset == 0; };
  return frame.copyOfThis.value_or(index) == index && use.storeCount == 1 && !use.isAddressTaken &&
         frame.instruction.offset < frame.scan.blocks.front().end &&
         std::none_of(frame.body.clauses.begin(), frame.body.clauses.end(), guardsStart);
}

// Anything that is not an address is reported, and stands in for the address of an `assumed`.
Value popAddress(Frame& frame, Type& assumed) {
  const Value address = frame.pop();
  if (address.kind == Kind::Address) return address;
  const bool isCorrect = address.isIndex() || address.kind == Kind::Null || address.isGeneric();
  if (!isCorrect || !frame.finding)
    frame.mismatch(isCorrect ? Fit::Unverifiable : Fit::Invalid, describe(assumed) + "&", address);
  return addressOf(assumed);
}

void refuseAddress(Frame& frame, Type& type, const Value& address) {
  if (!frame.finding) frame.mismatch(Fit::Unverifiable, describe(type) + "&", address);
}

Value readFrom(Frame& frame, Type& type) {
  const Value address = popAddress(frame, type);
  if (!isReadableAs(*address.type, type)) refuseAddress(frame, type, address);
  return valueOf(type, {frame.lifetimeAt(address)});
}

void writeTo(Frame& frame, Type& type, Lifetime lifetime) {
  const Value address = popAddress(frame, type);
  if (!isReadableAs(type, *address.type)) refuseAddress(frame, type, address);
  frame.expectAccess(address, Access::Writable);
  frame.storeAt(address, lifetime, true);
}

// For the .ref forms, the address says what the type is.
Type& referenceTypeAt(Frame& frame, size_t depth) {
  const Value& address = frame.peek(depth);
  const bool holdsReference = address.kind == Kind::Address && types::isKnownReference(*address.type);
  return holdsReference ? *address.type : frame.core(CoreType::Object);
}

}  // namespace

void loadVariable(Frame& frame, size_t index) {
  Value value = frame.variables.load(index, frame.state.cells);
  value.isThis = isUnchangedThis(frame, index);
  if (frame.scan.hasLocalloc && value.kind == Kind::Int32) value.extent = extentOfVariable(frame, index);
  frame.push(value);
}

void loadVariableAddress(Frame& frame, size_t index) {
  checkThisIsReady(frame, index);
  if (frame.variables.typeOf(index).kind() == types::TypeKind::ByRef)
    frame.unverifiable("the variable holds an address itself");
  Value address = frame.variables.addressOf(index);
  if (isThisArgument(frame, index)) address.provenance.access = Access::ReadOnly;  // C# passes it to `in` parameters
  frame.push(address);
}

void storeVariable(Frame& frame, size_t index) {
  checkThisIsReady(frame, index);
  const bool isThis = isSettingThisAside(frame, index);
  if (isThis) frame.copyOfThis = index;
  const Value value = isThis ? frame.popRaw() : frame.pop();
  frame.expect(value, frame.variables.typeOf(index));
  frame.variables.store(index, value.provenance, frame.state.cells);
}

void loadIndirect(Frame& frame, Type* type) {
  frame.push(readFrom(frame, type != nullptr ? *type : referenceTypeAt(frame, 0)));
}

void storeIndirect(Frame& frame, Type* type) {
  if (type != nullptr && tryStoreInStackBlock(frame, *type)) return;
  Type& stored = type != nullptr ? *type : referenceTypeAt(frame, 1);
  const Value value = frame.pop();
  frame.expect(value, stored);
  writeTo(frame, stored, value.provenance.lifetime);
}

void initializeObject(Frame& frame) { writeTo(frame, frame.typeOperand(), Lifetime::Lasting); }

void copyObject(Frame& frame) {
  Type& type = frame.typeOperand();
  writeTo(frame, type, readFrom(frame, type).provenance.lifetime);
}

void makeTypedReference(Frame& frame) {
  Type& type = frame.typeOperand();
  const Value address = popAddress(frame, type);
  if (!haveSameVerificationType(*address.type, type)) refuseAddress(frame, type, address);
  if (mayBeRefStruct(type)) frame.unverifiable("a typed reference cannot refer to a ref struct");
  frame.expectAccess(address, Access::Writable);
  frame.push(valueOf(frame.core(CoreType::TypedReference), address.provenance));
}

void openTypedReference(Frame& frame) {
  const Value reference = frame.pop();
  frame.expect(reference, frame.core(CoreType::TypedReference));
  if (frame.instruction.opcode == Opcode::Refanytype)
    return frame.push(valueOf(frame.core(CoreType::RuntimeTypeHandle)));
  Type& type = frame.typeOperand();
  if (mayBeRefStruct(type)) frame.unverifiable("a typed reference cannot refer to a ref struct");
  frame.push(addressOf(type, reference.provenance));
}

}  // namespace cilbridge::verifier
