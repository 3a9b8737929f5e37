// Arrays, boxes and casts.

#include "runtime/types/assignability.h"
#include "runtime/verifier/instructions.h"

namespace cilbridge::verifier {

namespace {

// Null if the array is null, or is reported.
Type* popVectorElementType(Frame& frame) {
  const Value array = frame.popObject();
  if (array.kind == Kind::Null) return nullptr;
  if (array.type->kind() == types::TypeKind::Vector) return array.type->element();
  frame.mismatch(Fit::Unverifiable, "a one-dimensional array", array);
  return nullptr;
}

void refuseElements(Frame& frame, Type* wanted, Type& element) {
  frame.unverifiable("expected an array of {}, found {}[]", wanted != nullptr ? describe(*wanted) : "references",
                     describe(element));
}

// Code that is generic over ref structs may test or convert one by way of a box that is never made.
bool isBoxElided(const Frame& frame) {
  Instruction next = frame.instructionAt(frame.instruction.next);
  if (next.opcode == Opcode::Isinst) next = frame.instructionAt(next.next);
  if (next.opcode == Opcode::Ldnull) {
    const Opcode comparison = frame.instructionAt(next.next).opcode;
    return comparison == Opcode::CgtUn || comparison == Opcode::Ceq;
  }
  return next.opcode == Opcode::Brtrue || next.opcode == Opcode::Brfalse || next.opcode == Opcode::UnboxAny;
}

bool isConstrainedToStruct(Type& parameter) {
  return (parameter.parameterAttributes() & metadata::GenericParamAttributes::kNotNullableValueTypeConstraint) != 0;
}

Type& boxableOperand(Frame& frame) {
  Type& type = frame.typeOperand();
  if (isUnmanagedPointer(type)) frame.unverifiable("the unmanaged pointer {} has no box", describe(type));
  return type;
}

}  // namespace

void newArray(Frame& frame) {
  Type& element = frame.typeOperand();
  if (mayBeRefStruct(element)) frame.unverifiable("an array cannot hold the ref struct {}", describe(element));
  frame.popIndex();
  frame.push(objectOf(element.vectorType()));
}

void loadLength(Frame& frame) {
  popVectorElementType(frame);
  frame.push({.kind = Kind::NativeInt});
}

void loadElement(Frame& frame, Type* type) {
  frame.popIndex();
  Type* element = popVectorElementType(frame);
  if (element == nullptr) return frame.push(type != nullptr ? valueOf(*type) : Value{.kind = Kind::Null});
  if (type != nullptr ? !isReadableAs(*element, *type) : !types::isKnownReference(*element))
    refuseElements(frame, type, *element);
  frame.push(type != nullptr ? valueOf(*type) : objectOf(*element));
}

void loadElementAddress(Frame& frame) {
  Type& type = frame.typeOperand();
  frame.popIndex();
  Type* element = popVectorElementType(frame);
  if (element != nullptr && !isReadableAs(*element, type)) refuseElements(frame, &type, *element);
  frame.push(addressOf(type, {.access = frame.prefixes.isReadonly ? Access::Controlled : Access::Writable}));
}

// A store into an array of references is checked when it runs.
void storeElement(Frame& frame, Type* type) {
  frame.expect(frame.pop(), type != nullptr ? *type : frame.core(CoreType::Object));
  frame.popIndex();
  Type* element = popVectorElementType(frame);
  if (element == nullptr) return;
  const bool storesReference = type == nullptr || types::isKnownReference(*type);
  if (storesReference ? !types::isKnownReference(*element) : !haveSameVerificationType(*type, *element)) {
    refuseElements(frame, type, *element);
  }
}

void box(Frame& frame) {
  Type& type = boxableOperand(frame);
  const Value value = frame.pop();
  frame.expect(value, type);
  if (mayBeRefStruct(type) && !isBoxElided(frame)) {
    if (!type.isGenericParameter()) frame.invalid("the ref struct {} cannot be boxed", describe(type));
    frame.unverifiable("{} may be a ref struct, which cannot be boxed", describe(type));
  }
  Value boxed = objectOf(type);
  boxed.provenance.lifetime = value.provenance.lifetime;
  frame.push(boxed);
}

void unbox(Frame& frame) {
  Type& type = boxableOperand(frame);
  const Value boxed = frame.popObject();
  if (frame.instruction.opcode == Opcode::UnboxAny) return frame.push(valueOf(type, boxed.provenance));
  if (type.isReferenceType()) frame.invalid("{} is not a value type", describe(type));
  if (mayBeRefStruct(type)) frame.unverifiable("the ref struct {} has no box", describe(type));
  if (type.isGenericParameter() && !isConstrainedToStruct(type))
    frame.unverifiable("{} may be a reference type or a Nullable, which no box holds", describe(type));
  // A Nullable is not in the box, so it is made in the frame.
  frame.push(addressOf(type, {type.isNullable() ? Lifetime::Local : Lifetime::Lasting, Access::Controlled}));
}

void cast(Frame& frame) {
  Value result = objectOf(boxableOperand(frame));
  result.provenance = frame.popObject().provenance;
  frame.push(result);
}

void loadToken(Frame& frame) {
  const types::Member member = frame.resolve(frame.instruction.token);
  std::visit([&](auto* named) { frame.checkOperand(*named); }, member);
  const CoreType handle = std::holds_alternative<Type*>(member)     ? CoreType::RuntimeTypeHandle
                          : std::holds_alternative<Method*>(member) ? CoreType::RuntimeMethodHandle
                                                                    : CoreType::RuntimeFieldHandle;
  frame.push(valueOf(frame.core(handle)));
}

}  // namespace cilbridge::verifier
