#include "runtime/verifier/instructions.h"

namespace cilbridge::verifier {

namespace {

bool isRefField(Field& field) { return field.type().kind() == types::TypeKind::ByRef; }

Access accessThrough(Field& field) {
  return isRefField(field) && isReadOnlyRefField(field) ? Access::ReadOnly : Access::Writable;
}

// ECMA-335 II.16.1.2, with init accessors.
bool mayWrite(const Frame& frame, Field& field) {
  if (!field.isInitOnly()) return true;
  // Some C# compilers mark the fields in which they cache constant arrays on first use.
  if (field.owner().name() == "<PrivateImplementationDetails>" && field.type().isArray()) return true;
  if (&field.owner().definition() != &frame.method.owner()) return false;
  return field.isStatic() ? frame.method.isTypeInitializer() : frame.contract.isInitializer;
}

Field& checkedField(Frame& frame) {
  Field& field = frame.fieldOperand();
  Type& type = field.type();
  if (carriesAddress(type) && (field.isStatic() || !field.owner().isByRefLike())) {
    frame.unverifiable("{} would hold an address outside a ref struct", field.displayName());
  } else if (isRefField(field) && mayBeRefStruct(*type.element())) {
    frame.unverifiable("the ref field {} refers to a ref struct", field.displayName());
  } else if (field.hasInitialData() ? !type.pointerSlots().empty()
                                    : !field.isStatic() && frame.members.isPunned(field)) {
    frame.unverifiable("{} holds references in memory that has another type too", field.displayName());
  }
  return field;
}

void checkStructHolder(Frame& frame, const Value& holder, Type& owner) {
  if (holder.kind == Kind::Struct && frame.instruction.opcode == Opcode::Ldfld) return frame.expect(holder, owner);
  if (holder.kind == Kind::Object) return frame.mismatch(Fit::Unverifiable, describe(owner) + "&", holder);
  frame.expect(holder, owner.byRefType());
}

// The object, struct or address that the field is taken from. For a static field, null.
Value popHolder(Frame& frame, Field& field) {
  const Opcode opcode = frame.instruction.opcode;
  const bool takesHolder = opcode == Opcode::Ldfld || opcode == Opcode::Ldflda || opcode == Opcode::Stfld;
  if (field.isStatic()) {
    if (takesHolder) frame.pop();
    return {.kind = Kind::Null};
  }
  if (!takesHolder) frame.invalid("{} is not static", field.displayName());

  Type& owner = field.owner();
  const Value holder = &owner == &frame.method.owner() && frame.peek().isThis ? frame.popRaw() : frame.pop();
  if (owner.isValueType()) {
    checkStructHolder(frame, holder, owner);
  } else if (holder.kind == Kind::NativeInt || holder.kind == Kind::Address) {
    frame.mismatch(Fit::Unverifiable, describe(owner), holder);
  } else {
    frame.expect(holder, owner);
    frame.checkProtectedAccess(holder, owner, field.attributes());
  }
  return holder;
}

}  // namespace

void loadField(Frame& frame) {
  Field& field = checkedField(frame);
  const Value holder = popHolder(frame, field);
  const Lifetime content = holder.kind == Kind::Address ? frame.lifetimeAt(holder) : holder.provenance.lifetime;
  frame.push(valueOf(field.type(), {content, accessThrough(field)}));
}

void loadFieldAddress(Frame& frame) {
  Field& field = checkedField(frame);
  if (isRefField(field)) frame.unverifiable("the field holds an address itself");
  Provenance provenance = popHolder(frame, field).provenance;
  provenance.access =
      provenance.access == Access::ReadOnly || !mayWrite(frame, field) ? Access::ReadOnly : Access::Writable;
  Value address = addressOf(field.type(), provenance);
  if (field.isStatic() && field.hasInitialData()) address.extent = Extent{uint32_t(field.initialData().size())};
  frame.push(address);
}

void storeField(Frame& frame) {
  Field& field = checkedField(frame);
  // The closure of a lambda in a C# field initializer captures `this` before the base constructor has run.
  const bool capturesThis = frame.isUnreadyThis(frame.peek()) && field.owner().enclosingType() == &frame.method.owner();
  const Value value = capturesThis ? frame.popRaw() : frame.pop();
  const Value holder = popHolder(frame, field);
  frame.expect(value, field.type());
  frame.expectAccess(value, accessThrough(field));
  frame.expectAccess(holder, Access::Controlled);
  if (!mayWrite(frame, field))
    frame.unverifiable("{} is initonly, and this is not its type's constructor", field.displayName());
  frame.storeAt(holder, value.provenance.lifetime, false);
}

}  // namespace cilbridge::verifier
