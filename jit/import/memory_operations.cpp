#include "jit/import/arrays.h"
#include "jit/import/byte_blocks.h"
#include "jit/import/fields.h"
#include "jit/import/operations.h"
#include "jit/import/tokens.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

using metadata::Instruction;
using metadata::Opcode;
using types::CoreType;

enum class Access : uint8_t { LoadIndirect, StoreIndirect, LoadElement, StoreElement };

// The short forms of ldobj, stobj, ldelem and stelem for one type, in the order of Access. Nop where there is none.
struct TypedForms {
  CoreType type;
  std::array<Opcode, 4> opcodes;
};

constexpr TypedForms kTypedForms[] = {
    {CoreType::Object, {Opcode::LdindRef, Opcode::StindRef, Opcode::LdelemRef, Opcode::StelemRef}},
    {CoreType::Int32, {Opcode::LdindI4, Opcode::StindI4, Opcode::LdelemI4, Opcode::StelemI4}},
    {CoreType::UInt32, {Opcode::LdindU4, Opcode::Nop, Opcode::LdelemU4, Opcode::Nop}},
    {CoreType::SByte, {Opcode::LdindI1, Opcode::StindI1, Opcode::LdelemI1, Opcode::StelemI1}},
    {CoreType::Byte, {Opcode::LdindU1, Opcode::Nop, Opcode::LdelemU1, Opcode::Nop}},
    {CoreType::Int16, {Opcode::LdindI2, Opcode::StindI2, Opcode::LdelemI2, Opcode::StelemI2}},
    {CoreType::UInt16, {Opcode::LdindU2, Opcode::Nop, Opcode::LdelemU2, Opcode::Nop}},
    {CoreType::Int64, {Opcode::LdindI8, Opcode::StindI8, Opcode::LdelemI8, Opcode::StelemI8}},
    {CoreType::IntPtr, {Opcode::LdindI, Opcode::StindI, Opcode::LdelemI, Opcode::StelemI}},
    {CoreType::Single, {Opcode::LdindR4, Opcode::StindR4, Opcode::LdelemR4, Opcode::StelemR4}},
    {CoreType::Double, {Opcode::LdindR8, Opcode::StindR8, Opcode::LdelemR8, Opcode::StelemR8}},
};

unsigned accessFlags(const Frame& frame) { return frame.prefixes.isVolatile ? Value::kVolatile : 0; }

void importAccess(Frame& frame, Access access, types::Type& type) {
  Context& context = frame.context;
  const bool stores = access == Access::StoreIndirect || access == Access::StoreElement;
  const Operand stored = stores ? frame.pop() : Operand{};
  if (access == Access::LoadIndirect || access == Access::StoreIndirect) {
    Value* address = asPointer(context, frame.pop());
    if (stores) return storeValue(context, type, address, 0, stored, accessFlags(frame));
    return frame.push(loadValue(context, type, address, 0, accessFlags(frame)));
  }
  const Operand index = frame.pop();
  const Element element{frame.pop(), {&index, 1}, type};
  if (stores) return storeElement(context, element, stored);
  frame.push(loadElement(context, element));
}

bool importTypedForm(Frame& frame, Opcode opcode) {
  for (const TypedForms& forms : kTypedForms) {
    const auto* found = std::find(forms.opcodes.begin(), forms.opcodes.end(), opcode);
    if (found == forms.opcodes.end()) continue;
    importAccess(frame, Access(found - forms.opcodes.begin()), frame.context.core(forms.type));
    return true;
  }
  return false;
}

// The type's own methods may have seen to its initializer already.
void prepareStatic(Frame& frame, types::Field& field) {
  if (!field.isStatic()) refuseIl("an instance field is used as a static one");
  types::Method& method = frame.method;
  const bool isUnderWay =
      &method.owner() == &field.owner() && (method.isTypeInitializer() || triggersInitializer(method));
  if (!isUnderWay) initializeType(frame.context, field.owner());
}

void importStaticAccess(Frame& frame, Opcode opcode, types::Field& field, const Operand& stored) {
  Context& context = frame.context;
  prepareStatic(frame, field);
  if (opcode == Opcode::Ldsfld || opcode == Opcode::Ldfld)
    return frame.push(loadStatic(context, field, accessFlags(frame)));
  Value* address = staticAddress(context, field);
  if (opcode == Opcode::Ldsflda || opcode == Opcode::Ldflda) return frame.push(address);
  storeValue(context, field.type(), address, 0, stored, accessFlags(frame));
}

void importFieldAccess(Frame& frame, const Instruction& instruction) {
  Context& context = frame.context;
  const Opcode opcode = instruction.opcode;
  types::Field& field = fieldOperand(frame, instruction.token);
  const Operand stored = opcode == Opcode::Stfld || opcode == Opcode::Stsfld ? frame.pop() : Operand{};
  const bool hasOwner = opcode == Opcode::Ldfld || opcode == Opcode::Ldflda || opcode == Opcode::Stfld;
  const Operand owner = hasOwner ? frame.pop() : Operand{};
  if (!hasOwner || field.isStatic()) return importStaticAccess(frame, opcode, field, owned(context, stored));
  if (opcode == Opcode::Ldfld) return frame.push(loadField(context, owner, field, accessFlags(frame)));
  if (opcode == Opcode::Ldflda) return frame.push(fieldAddress(context, owner, field));
  storeField(context, owner, field, stored, accessFlags(frame));
}

void importBlockOperation(Frame& frame, Opcode opcode) {
  Context& context = frame.context;
  const std::vector<Operand> operands = frame.pop(3);
  Value* to = asPointer(context, operands[0]);
  Value* size = asInteger(context, operands[2]);
  if (opcode == Opcode::Cpblk) return copyBytes(context, to, asPointer(context, operands[1]), size);
  fillBytes(context, to, asInteger(context, operands[1]), size);
}

void importLocalloc(Frame& frame) {
  Builder& builder = frame.context.builder;
  Value* size = builder.widen(asInteger(frame.context, frame.pop()), true);
  if (builder.block->clause == vm::kInFilter) refuseIl("localloc is used in a filter");
  if (!frame.stack.empty()) refuseIl("values are left on the stack at localloc");
  frame.push(builder.emit(Op::StackAllocate, Kind::I64, {size}, frame.source.body().initLocals ? Value::kZeroed : 0));
}

}  // namespace

bool importMemoryOperation(Frame& frame, const Instruction& instruction) {
  Context& context = frame.context;
  const auto type = [&]() -> types::Type& { return typeOperand(frame, instruction.token); };
  switch (instruction.opcode) {
    case Opcode::Ldfld:
    case Opcode::Ldflda:
    case Opcode::Stfld:
    case Opcode::Ldsfld:
    case Opcode::Ldsflda:
    case Opcode::Stsfld: importFieldAccess(frame, instruction); break;
    case Opcode::Ldobj: importAccess(frame, Access::LoadIndirect, type()); break;
    case Opcode::Stobj: importAccess(frame, Access::StoreIndirect, type()); break;
    case Opcode::Ldelem: importAccess(frame, Access::LoadElement, type()); break;
    case Opcode::Stelem: importAccess(frame, Access::StoreElement, type()); break;
    case Opcode::Ldelema: {
      const Operand index = frame.pop();
      frame.push(elementAddress(context, {frame.pop(), {&index, 1}, type()}, frame.prefixes.isReadOnly));
      break;
    }
    case Opcode::Ldlen:
      frame.push(context.builder.widen(loadLength(context, asObject(context, frame.pop())), true));
      break;
    case Opcode::Initobj: {
      types::Type& cleared = type();
      clearValue(context, cleared, asPointer(context, frame.pop()));
      break;
    }
    case Opcode::Cpobj: {
      types::Type& copied = type();
      const Operand value = loadValue(context, copied, asPointer(context, frame.pop()));
      storeValue(context, copied, asPointer(context, frame.pop()), 0, value);
      break;
    }
    case Opcode::Cpblk:
    case Opcode::Initblk: importBlockOperation(frame, instruction.opcode); break;
    case Opcode::Localloc: importLocalloc(frame); break;
    case Opcode::Sizeof: frame.push(context.builder.int32(int32_t(type().size()))); break;
    default: return importTypedForm(frame, instruction.opcode);
  }
  return true;
}

}  // namespace cilbridge::jit
