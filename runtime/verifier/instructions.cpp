#include "runtime/verifier/instructions.h"

#include "metadata/il_reader.h"
#include "metadata/image.h"
#include "runtime/verifier/raw_memory.h"

namespace cilbridge::verifier {

namespace {

bool isBetween(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }

bool isCall(Opcode opcode) { return opcode == Opcode::Call || opcode == Opcode::Callvirt || opcode == Opcode::Calli; }

bool accessesMemory(Opcode opcode) {
  using enum Opcode;
  return isBetween(opcode, LdindI1, StindR8) || opcode == StindI || opcode == Ldfld || opcode == Stfld ||
         opcode == Ldobj || opcode == Stobj || opcode == Initblk || opcode == Cpblk;
}

// ECMA-335 III.2, with static virtual methods.
bool mayPrefix(Opcode prefix, Opcode opcode) {
  using enum Opcode;
  switch (prefix) {
    case Tail: return isCall(opcode);
    case Constrained: return opcode == Callvirt || opcode == Call || opcode == Ldftn;
    case Readonly: return opcode == Ldelema || opcode == Call || opcode == Callvirt;
    case Volatile: return accessesMemory(opcode) || opcode == Ldsfld || opcode == Stsfld;
    case Unaligned: return accessesMemory(opcode);
    default: return true;
  }
}

// False if the instruction is not a prefix.
bool readPrefix(Frame& frame) {
  const Instruction& prefix = frame.instruction;
  switch (prefix.opcode) {
    case Opcode::Tail: frame.prefixes.isTail = true; return true;
    case Opcode::Constrained: frame.prefixes.constrained = &frame.typeOperand(); return true;
    case Opcode::Readonly: frame.prefixes.isReadonly = true; return true;
    case Opcode::No: frame.unverifiable("it is never verifiable"); return true;
    case Opcode::Unaligned:
      if (prefix.integer != 1 && prefix.integer != 2 && prefix.integer != 4)
        frame.invalid("the alignment is not 1, 2 or 4");
      return true;
    case Opcode::Volatile: return true;
    default: return false;
  }
}

// The type in the name of a typed load or store; null for the .ref forms.
Type* typeNamedBy(const Frame& frame) {
  using enum Opcode;
  // clang-format off
  switch (frame.instruction.opcode) {
    case LdindI1: case StindI1: case LdelemI1: case StelemI1: return &frame.core(CoreType::SByte);
    case LdindU1: case LdelemU1: return &frame.core(CoreType::Byte);
    case LdindI2: case StindI2: case LdelemI2: case StelemI2: return &frame.core(CoreType::Int16);
    case LdindU2: case LdelemU2: return &frame.core(CoreType::UInt16);
    case LdindI4: case StindI4: case LdelemI4: case StelemI4: return &frame.core(CoreType::Int32);
    case LdindU4: case LdelemU4: return &frame.core(CoreType::UInt32);
    case LdindI8: case StindI8: case LdelemI8: case StelemI8: return &frame.core(CoreType::Int64);
    case LdindI: case StindI: case LdelemI: case StelemI: return &frame.core(CoreType::IntPtr);
    case LdindR4: case StindR4: case LdelemR4: case StelemR4: return &frame.core(CoreType::Single);
    case LdindR8: case StindR8: case LdelemR8: case StelemR8: return &frame.core(CoreType::Double);
    default: return nullptr;
  }
  // clang-format on
}

Kind kindConvertedTo(Opcode opcode) {
  using enum Opcode;
  // clang-format off
  switch (opcode) {
    case ConvI8: case ConvU8: case ConvOvfI8: case ConvOvfU8: case ConvOvfI8Un: case ConvOvfU8Un: return Kind::Int64;
    case ConvI: case ConvU: case ConvOvfI: case ConvOvfU: case ConvOvfIUn: case ConvOvfUUn: return Kind::NativeInt;
    case ConvR4: case ConvR8: case ConvRUn: return Kind::Float;
    default: return Kind::Int32;
  }
  // clang-format on
}

// The instructions that come in families, whose encodings are mostly adjacent. What is left over are conversions.
void runFamilyMember(Frame& frame) {
  using enum Opcode;
  const Opcode opcode = frame.instruction.opcode;
  if (isBetween(opcode, LdindI1, LdindRef)) return loadIndirect(frame, typeNamedBy(frame));
  if (isBetween(opcode, StindRef, StindR8) || opcode == StindI) return storeIndirect(frame, typeNamedBy(frame));
  if (isBetween(opcode, LdelemI1, LdelemRef)) return loadElement(frame, typeNamedBy(frame));
  if (isBetween(opcode, StelemI, StelemRef)) return storeElement(frame, typeNamedBy(frame));
  if (isBetween(opcode, Add, Xor) || isBetween(opcode, AddOvf, SubOvfUn)) return runBinary(frame);
  if (isBetween(opcode, Shl, ShrUn)) return runShift(frame);
  if (isBetween(opcode, Ceq, CltUn)) {
    popComparands(frame);
    return frame.push({.kind = Kind::Int32});
  }
  runConversion(frame, kindConvertedTo(opcode));
}

void loadInteger(Frame& frame) {
  const int64_t number = frame.instruction.integer;
  frame.push({.kind = Kind::Int32, .extent = number < 0 ? std::nullopt : std::optional(Extent{uint32_t(number)})});
}

void loadString(Frame& frame) {
  frame.method.module()->image().userString(frame.instruction.token);  // throws if there is none
  frame.push(objectOf(frame.core(CoreType::String)));
}

void loadArgumentList(Frame& frame) {
  if (frame.method.signature().convention != types::Convention::VarArg) frame.invalid("the method is not vararg");
  frame.push(valueOf(frame.method.owner().system().coreType("System", "RuntimeArgumentHandle"), {Lifetime::Local}));
}

void discard(Frame& frame) {
  const Value value = frame.popRaw();
  if (value.isStackBlock) frame.checkUsable(value);
}

}  // namespace

void readInstruction(Frame& frame, uint32_t offset) {
  frame.prefixes = {};
  readCanonical(frame.body.code, offset, frame.instruction);
  while (readPrefix(frame)) frame.instruction = frame.instructionAt(frame.instruction.next);
  for (uint32_t at = offset; at != frame.instruction.offset;) {
    const Instruction prefix = frame.instructionAt(at);
    const bool isLast = frame.instruction.offset == frame.body.code.size();
    if (isLast || !mayPrefix(prefix.opcode, frame.instruction.opcode)) {
      frame.instruction = prefix;
      frame.invalid("it cannot prefix what follows");
    }
    at = prefix.next;
  }
}

void runInstruction(Frame& frame) {
  using enum Opcode;
  const auto argument = size_t(frame.instruction.integer);
  const size_t local = frame.contract.parameters.size() + argument;
  if (!mayLieWithinStackAllocation(frame.instruction.opcode)) frame.epoch++;
  switch (frame.instruction.opcode) {
    case Nop:
    case Break: return;
    case Ldarg: return loadVariable(frame, argument);
    case Ldloc: return loadVariable(frame, local);
    case Ldarga: return loadVariableAddress(frame, argument);
    case Ldloca: return loadVariableAddress(frame, local);
    case Starg: return storeVariable(frame, argument);
    case Stloc: frame.counters.noteStore(frame); return storeVariable(frame, local);
    case Ldnull: return frame.push({.kind = Kind::Null});
    case LdcI4: return loadInteger(frame);
    case LdcI8: return frame.push({.kind = Kind::Int64});
    case LdcR4:
    case LdcR8: return frame.push({.kind = Kind::Float});
    case Ldstr: return loadString(frame);
    case Ldtoken: return loadToken(frame);
    case Dup: return frame.push(Value(frame.peek()));
    case Pop: return discard(frame);
    case Neg:
    case Not:
    case Ckfinite: return runUnary(frame);
    case Call:
    case Callvirt: return call(frame);
    case Calli: return callIndirect(frame);
    case Newobj: return newObject(frame);
    case Ldftn:
    case Ldvirtftn: return loadFunction(frame);
    case Ldfld:
    case Ldsfld: return loadField(frame);
    case Ldflda:
    case Ldsflda: return loadFieldAddress(frame);
    case Stfld:
    case Stsfld: return storeField(frame);
    case Ldobj: return loadIndirect(frame, &frame.typeOperand());
    case Stobj: return storeIndirect(frame, &frame.typeOperand());
    case Initobj: return initializeObject(frame);
    case Cpobj: return copyObject(frame);
    case Newarr: return newArray(frame);
    case Ldlen: return loadLength(frame);
    case Ldelem: return loadElement(frame, &frame.typeOperand());
    case Stelem: return storeElement(frame, &frame.typeOperand());
    case Ldelema: return loadElementAddress(frame);
    case Box: return box(frame);
    case Unbox:
    case UnboxAny: return unbox(frame);
    case Castclass:
    case Isinst: return cast(frame);
    case Mkrefany: return makeTypedReference(frame);
    case Refanyval:
    case Refanytype: return openTypedReference(frame);
    case Arglist: return loadArgumentList(frame);
    case Sizeof: return loadSize(frame);
    case Localloc: return allocateStackBlock(frame);
    case Cpblk:
    case Initblk: return fillBlock(frame);
    default: return runFamilyMember(frame);
  }
}

}  // namespace cilbridge::verifier
