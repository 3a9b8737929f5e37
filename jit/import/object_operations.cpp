#include "jit/import/arrays.h"
#include "jit/import/boxing.h"
#include "jit/import/calls.h"
#include "jit/import/fields.h"
#include "jit/import/objects.h"
#include "jit/import/operations.h"
#include "jit/import/symbols.h"
#include "jit/import/tokens.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

using metadata::Opcode;
using types::CoreType;

// Each kind of handle is a struct around one object.
Operand handleOf(Context& context, const types::Member& member) {
  const auto wrap = [&](CoreType handle, Value* object) { return operandOf(context.core(handle), {&object, 1}); };
  Builder& builder = context.builder;
  if (types::Type* const* type = std::get_if<types::Type*>(&member)) {
    return wrap(CoreType::RuntimeTypeHandle, runtimeTypeSymbol(context, **type));
  }
  if (types::Method* const* method = std::get_if<types::Method*>(&member)) {
    return wrap(CoreType::RuntimeMethodHandle,
                builder.ask(vm::Helper::MethodHandle, Kind::Ref, methodSymbol(context, **method)));
  }
  Value* field = fieldSymbol(context, *std::get<types::Field*>(member));
  return wrap(CoreType::RuntimeFieldHandle, builder.ask(vm::Helper::FieldHandle, Kind::Ref, field));
}

types::Field& typedReferenceField(Context& context, std::string_view name) {
  return *context.core(CoreType::TypedReference).findField(name);
}

Operand loadFromTypedReference(Context& context, const Operand& reference, std::string_view field) {
  return loadField(context, coerce(context, reference, context.core(CoreType::TypedReference)),
                   typedReferenceField(context, field));
}

Operand makeTypedReference(Context& context, const Operand& pointer, types::Type& type) {
  types::Type& typedReference = context.core(CoreType::TypedReference);
  const Operand result = Operand::scalar(newTemporary(context, typedReference));
  storeField(context, result, typedReferenceField(context, "_value"), pointer);
  storeField(context, result, typedReferenceField(context, "_type"), Operand::scalar(handleSymbol(context, type)));
  return loadValue(context, typedReference, result.value());
}

Operand pointerInTypedReference(Context& context, const Operand& reference, types::Type& type) {
  Value* handle = loadFromTypedReference(context, reference, "_type").value();
  context.builder.check({Condition::Eq, handle, handleSymbol(context, type)}, vm::Fault::InvalidCast);
  return loadFromTypedReference(context, reference, "_value");
}

Operand typeInTypedReference(Frame& frame, const Operand& reference) {
  types::Method& fromIntPtr = *frame.context.core(CoreType::RuntimeTypeHandle).findMethod("FromIntPtr");
  return callLibrary(frame, fromIntPtr, {loadFromTypedReference(frame.context, reference, "_type")});
}

}  // namespace

bool importObjectOperation(Frame& frame, const metadata::Instruction& instruction) {
  Context& context = frame.context;
  const auto type = [&]() -> types::Type& { return typeOperand(frame, instruction.token); };
  switch (instruction.opcode) {
    case Opcode::Newarr: frame.push(newVector(context, type(), frame.pop())); break;
    case Opcode::Isinst: frame.push(testType(context, frame.pop(), type())); break;
    case Opcode::Castclass: frame.push(castClass(context, frame.pop(), type())); break;
    case Opcode::Box: frame.push(deferBox(context, frame.pop(), type())); break;
    case Opcode::Unbox: frame.push(unboxAddress(context, frame.pop(), type())); break;
    case Opcode::UnboxAny: frame.push(unboxAny(context, frame.pop(), type())); break;
    case Opcode::Ldtoken: frame.push(handleOf(context, frame.source.resolveMember(instruction.token))); break;
    case Opcode::Mkrefany: frame.push(makeTypedReference(context, frame.pop(), type())); break;
    case Opcode::Refanyval: frame.push(pointerInTypedReference(context, frame.pop(), type())); break;
    case Opcode::Refanytype: frame.push(typeInTypedReference(frame, frame.pop())); break;
    default: return false;
  }
  return true;
}

}  // namespace cilbridge::jit
