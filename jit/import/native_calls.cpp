#include "jit/import/native_calls.h"

#include <climits>

#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "metadata/arena.h"
#include "metadata/text.h"
#include "runtime/types/system_v.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/objects.h"
#include "runtime/vm/runtime.h"
#include "runtime/vm/runtime_call.h"

namespace cilbridge::jit {

namespace {

using types::Convention;
using types::EightbyteClass;

constexpr int64_t kEightbyte = 8;
constexpr size_t kStackAlignment = 16;

struct NativeCall {
  std::vector<Value*> operands;  // the target first
  std::vector<Location> locations;
  CallPlan plan;

  void pass(Value* value, Location location) {
    operands.push_back(value);
    locations.push_back(location);
  }
};

void appendCall(Context& context, NativeCall call) {
  Value* value = context.graph.newValue(Op::Call, Kind::Void, call.operands);
  call.plan.locations = context.graph.keepAll<Location>(call.locations);
  value->plan = context.graph.keep(call.plan);
  value->position = context.builder.position;
  context.builder.append(value);
}

Value* callWithScalars(Context& context, Convention convention, const void* function, Kind result,
                       std::initializer_list<Value*> arguments) {
  NativeCall call{.operands = {functionSymbol(context, function)}, .plan = {.convention = convention}};
  size_t integers = 0;
  for (Value* argument : arguments) {
    call.pass(argument, {isFloat(argument->kind) ? vm::xmmRegister(call.plan.sseRegisters++)
                                                 : vm::kIntegerArguments[integers++]});
  }
  appendCall(context, std::move(call));
  if (result == Kind::Void) return nullptr;
  return context.builder.incoming(result, isFloat(result) ? Register::Xmm0 : Register::Rax);
}

// Whole eightbytes, so that registers can be loaded from it and stored to it.
Value* newEightbytes(Context& context, uint32_t size, std::span<const types::Scalar> pointers = {}) {
  return context.graph.slotAddress(context.graph.newSlot(alignUp(size, kEightbyte), pointers), 0, Kind::I64);
}

Storage storageOfEightbyte(EightbyteClass eightbyte) {
  return eightbyte == EightbyteClass::Sse ? Storage::R8 : Storage::I8;
}

// Whether each eightbyte is one of the type's scalar parts, as for every scalar.
bool partsAreEightbytes(types::Type& type, const types::Classification& classification) {
  const std::span<const types::Scalar> parts = type.scalarParts();
  return parts.size() == classification.count && std::all_of(parts.begin(), parts.end(), [](const types::Scalar& part) {
           return part.offset % kEightbyte == 0;
         });
}

// Numbers that share an eightbyte are joined and split in registers: through memory, a wide load would wait for the
// narrow stores.
bool partsAreNumbers(types::Type& type) {
  const std::span<const types::Scalar> parts = type.scalarParts();
  const auto isNumber = [](const types::Scalar& part) { return part.storage <= Storage::R8; };
  return !parts.empty() && std::all_of(parts.begin(), parts.end(), isNumber);
}

int64_t bitOffsetInEightbyte(const types::Scalar& part) { return part.offset % kEightbyte * CHAR_BIT; }

Value* joinEightbyte(Builder& builder, types::Type& type, const Operand& value, int64_t index, Kind kind) {
  const std::span<const types::Scalar> parts = type.scalarParts();
  Value* word = builder.int64(0);
  for (size_t i = 0; i < parts.size(); i++) {
    if (parts[i].offset / kEightbyte != index) continue;
    Value* bits = value.values[i];
    if (isFloat(bits->kind)) bits = builder.reinterpret(bits, bits->kind == Kind::F32 ? Kind::I32 : Kind::I64);
    if (parts[i].storage == Storage::I1) bits = builder.narrow(bits, Storage::U1);
    if (parts[i].storage == Storage::I2) bits = builder.narrow(bits, Storage::U2);
    Value* shift = builder.int32(int32_t(bitOffsetInEightbyte(parts[i])));
    word = builder.binary(Op::Or, word, builder.binary(Op::Shl, builder.widen(bits, true), shift));
  }
  return isFloat(kind) ? builder.reinterpret(word, kind) : word;
}

Value* splitEightbyte(Builder& builder, Value* word, const types::Scalar& part) {
  const Kind kind = kindOf(part.storage);
  if (word->kind == kind) return word;
  Value* bits = isFloat(word->kind) ? builder.reinterpret(word, Kind::I64) : word;
  bits = builder.binary(Op::Shr, bits, builder.int32(int32_t(bitOffsetInEightbyte(part))), Value::kUnsigned);
  bits = builder.emit(Op::Truncate, Kind::I32, {bits});
  return isFloat(kind) ? builder.reinterpret(bits, kind) : builder.narrow(bits, part.storage);
}

void passArgument(Context& context, NativeCall& call, types::Type& type, const Operand& argument,
                  const types::NativeArgument& place) {
  const types::Classification& registers = place.registers;
  if (registers.count == 0) {
    const uint32_t blockSize = argument.isStruct() ? type.size() : 0;
    call.pass(argument.isStruct() ? addressOfCopy(context, type, argument) : argument.value(),
              {.stackOffset = place.stackOffset, .blockSize = blockSize});
    return;
  }
  Value* copy = nullptr;
  const bool goesAsParts = partsAreEightbytes(type, registers);
  if (!goesAsParts && !partsAreNumbers(type)) {
    copy = newEightbytes(context, type.size());
    storeValue(context, type, copy, 0, argument);
  }
  for (int64_t i = 0; i < registers.count; i++) {
    const bool isSse = registers.eightbytes[i] == EightbyteClass::Sse;
    const Storage storage = storageOfEightbyte(registers.eightbytes[i]);
    Value* word = argument.values[i];
    if (copy != nullptr) {
      word = context.builder.load(storage, copy, i * kEightbyte);
    } else if (!goesAsParts) {
      word = joinEightbyte(context.builder, type, argument, i, kindOf(storage));
    }
    call.pass(word, {isSse ? vm::xmmRegister(place.registerIndex[i]) : vm::kIntegerArguments[place.registerIndex[i]]});
  }
}

// Leaves a result that comes in registers at `result`.
void callDirectly(Context& context, NativeCall call, types::Type& returnType,
                  const types::Classification& classification, Value* result) {
  Builder& builder = context.builder;
  appendCall(context, std::move(call));
  const bool comesAsParts = classification.count != 0 && partsAreEightbytes(returnType, classification);
  std::vector<std::pair<Storage, Value*>> received;
  unsigned integers = 0;
  unsigned floats = 0;
  for (size_t i = 0; i < classification.count; i++) {
    const Storage storage =
        comesAsParts ? returnType.scalarParts()[i].storage : storageOfEightbyte(classification.eightbytes[i]);
    const Register reg = isFloat(kindOf(storage)) ? vm::xmmRegister(floats++) : vm::kIntegerResults[integers++];
    received.emplace_back(storage, builder.incoming(kindOf(storage), reg));
  }
  if (classification.count != 0 && !comesAsParts && partsAreNumbers(returnType)) {
    for (const types::Scalar& part : returnType.scalarParts()) {
      Value* word = received[part.offset / kEightbyte].second;
      builder.store(part.storage, result, part.offset, splitEightbyte(builder, word, part));
    }
    return;
  }
  for (int64_t i = 0; i < classification.count; i++)
    builder.store(received[i].first, result, i * kEightbyte, received[i].second);
}

// In the order of NativeCaller::Invoke's arguments.
int64_t offsetInGeneralCall(const Location& location) {
  const auto integers = std::ssize(vm::kIntegerArguments);
  if (location.reg == Register::None) return (integers + vm::kFloatArgumentCount) * kEightbyte + location.stackOffset;
  if (location.reg >= Register::Xmm0) return (integers + int(location.reg) - int(Register::Xmm0)) * kEightbyte;
  const auto* found = std::find(vm::kIntegerArguments.begin(), vm::kIntegerArguments.end(), location.reg);
  return (found - vm::kIntegerArguments.begin()) * kEightbyte;
}

void callGenerally(Context& context, const NativeCall& call, const types::Signature& signature, Value* result) {
  Builder& builder = context.builder;
  Value* arguments = newEightbytes(context, offsetInGeneralCall({.stackOffset = call.plan.stackSize}));
  for (size_t i = 0; i < call.locations.size(); i++) {
    Value* value = call.operands[i + 1];
    const int64_t offset = offsetInGeneralCall(call.locations[i]);
    if (call.locations[i].blockSize != 0) {
      builder.copyBlock(builder.offset(arguments, offset), value, call.locations[i].blockSize);
    } else {
      value = builder.widen(value, true);
      builder.store(storageOf(value->kind), arguments, offset, value);
    }
  }
  const vm::NativeCaller::Plan plan = context.thread.runtime().nativeCaller().planFor(signature);
  Value* planSymbol = context.graph.symbol(Kind::I64, {Symbol::Role::NativePlan, &signature}, plan.plan);
  callWithScalars(context, signature.convention, reinterpret_cast<const void*>(plan.invoke), Kind::Void,
                  {planSymbol, call.operands[0], arguments, result});
}

void throwDeferredError(vm::Thread& /*thread*/, ErrorKind kind, gc::Object* message) {
  throw Error(kind, toUtf8(vm::StringView(message).text()));
}

}  // namespace

Operand callNative(Context& context, Value* target, const types::Signature& signature,
                   std::span<const Operand> arguments) {
  const types::NativeCallLayout layout = types::layOutNativeCall(signature);
  types::Type& returnType = *signature.returnType;
  const bool isVoid = returnType.storage() == Storage::Void;
  Value* result =
      isVoid ? newEightbytes(context, 2 * kEightbyte)
             : newEightbytes(context, std::max<uint32_t>(returnType.size(), 2 * kEightbyte), returnType.pointerSlots());

  if (signature.convention == Convention::Runtime && target->isNumber()) {
    target = functionSymbol(context, reinterpret_cast<const void*>(target->constant));
  }
  NativeCall call{.operands = {target}};
  call.plan = {signature.convention, {}, alignUp(layout.stackSize, kStackAlignment), layout.sseRegisters};
  if (layout.returnsInMemory) call.pass(result, {vm::kIntegerArguments[0]});
  for (size_t i = 0; i < arguments.size(); i++) {
    passArgument(context, call, *signature.parameters[i], arguments[i], layout.arguments[i]);
  }
  if (context.optimizes || signature.convention == Convention::Runtime) {
    callDirectly(context, std::move(call), returnType, layout.result, result);
  } else {
    callGenerally(context, call, signature, layout.returnsInMemory ? newEightbytes(context, 2 * kEightbyte) : result);
  }
  return isVoid ? Operand{} : loadValue(context, returnType, result);
}

Value* callLeafAt(Context& context, const void* function, Kind result, std::initializer_list<Value*> arguments) {
  return callWithScalars(context, Convention::UnmanagedNoTransition, function, result, arguments);
}

void throwWhenReached(Context& context, ErrorKind kind, const std::string& message) {
  Builder& builder = context.builder;
  Value* text = stringSymbol(context, vm::internString(context.thread, toUtf16(message)));
  callWithScalars(context, Convention::Runtime, vm::guarded<&throwDeferredError>(), Kind::Void,
                  {builder.int32(int(kind)), text});
  builder.emit(Op::Unreachable, Kind::Void, {});
  context.continueInDeadEnd();
}

}  // namespace cilbridge::jit
