#include "jit/import/managed_convention.h"

#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

std::vector<Location> resultLocations(types::Type& type) {
  std::vector<Location> locations;
  if (type.storage() == Storage::Void) return locations;
  unsigned integers = 0;
  unsigned floats = 0;
  for (const types::Scalar& part : type.scalarParts()) {
    locations.push_back(
        {livesInXmm(kindOf(part.storage)) ? vm::xmmRegister(floats++) : vm::kIntegerResults[integers++]});
  }
  return locations;
}

void appendWithPlan(Context& context, Op op, std::span<Value* const> operands, std::span<const Location> locations,
                    uint32_t stackSize) {
  Graph& graph = context.graph;
  Value* value = graph.newValue(op, Kind::Void, operands);
  value->plan = graph.keep(CallPlan{.locations = graph.keepAll(locations), .stackSize = stackSize});
  value->position = context.builder.position;
  context.builder.append(value);
}

// Its storage tells the folder that a narrow integer is extended already.
Value* receivePart(Builder& builder, Storage storage, Register reg) {
  Value* value = builder.incoming(kindOf(storage), reg);
  value->storage = storage;
  return value;
}

Operand receiveResult(Context& context, types::Type& type) {
  std::vector<Value*> parts;
  for (const Location& location : resultLocations(type)) {
    parts.push_back(receivePart(context.builder, type.scalarParts()[parts.size()].storage, location.reg));
  }
  return operandOf(type, parts);
}

Value* loadResultBuffer(Context& context) {
  return context.builder.load(Storage::I8, context.graph.slotAddress(context.resultBuffer), 0, Value::kNonNull);
}

Value* receiveFromStack(Context& context, const vm::ArgumentPart& part) {
  const bool isWhole = part.part.storage == Storage::Struct;
  Slot* slot = isWhole ? context.graph.newSlot(part.type->size(), part.type->pointerSlots())
                       : context.graph.newSlot(sizeOf(part.part.storage));
  slot->incomingOffset = part.stackOffset;
  slot->staysInMemory = !isWhole;  // read once, before the first safepoint
  Value* address = context.graph.slotAddress(slot);
  return isWhole ? address : context.builder.load(part.part.storage, address);
}

}  // namespace

Operand callManaged(Context& context, Value* target, const types::Signature& signature,
                    std::span<const Operand> arguments, CallKind kind) {
  types::Type* thisType = signature.hasThis ? &context.core(types::CoreType::Object) : nullptr;
  const vm::CallLayout layout = vm::layOutCall(thisType, signature.parameters);
  std::vector<Value*> operands{target};
  std::vector<Location> locations;
  for (const Operand& argument : arguments)
    operands.insert(operands.end(), argument.all().begin(), argument.all().end());
  for (const vm::ArgumentPart& part : layout.parts) {
    locations.push_back({part.reg, part.stackOffset, part.part.storage == Storage::Struct ? part.type->size() : 0});
  }

  types::Type& returnType = *signature.returnType;
  Value* buffer = nullptr;
  if (travelsInMemory(returnType)) {
    buffer = kind == CallKind::Tail ? loadResultBuffer(context) : newTemporary(context, returnType);
    operands.push_back(buffer);
    locations.push_back({vm::kResultBuffer});
  }
  appendWithPlan(context, kind == CallKind::Tail ? Op::TailCall : Op::Call, operands, locations, layout.stackSize);
  if (kind == CallKind::Tail) context.continueInDeadEnd();
  return buffer != nullptr ? Operand::inMemory(buffer, returnType, false) : receiveResult(context, returnType);
}

std::vector<Operand> receiveArguments(Context& context, types::Type* thisType, const types::Signature& signature) {
  Builder& builder = context.builder;
  const vm::CallLayout layout = vm::layOutCall(thisType, signature.parameters);
  context.graph.incomingStackSize = layout.stackSize;

  std::vector<Value*> values;
  values.reserve(layout.parts.size());
  for (const vm::ArgumentPart& part : layout.parts) {
    values.push_back(part.reg != Register::None ? receivePart(builder, part.part.storage, part.reg) : nullptr);
  }
  if (travelsInMemory(*signature.returnType)) {
    Value* buffer = builder.incoming(Kind::I64, vm::kResultBuffer);
    context.resultBuffer = context.graph.newSlot(sizeof(void*));
    builder.store(Storage::I8, context.graph.slotAddress(context.resultBuffer), 0, buffer);
  }

  std::vector<Operand> arguments;
  for (size_t first = 0, end = 1; first < values.size(); end++) {
    const vm::ArgumentPart& part = layout.parts[end - 1];
    if (part.reg == Register::None) values[end - 1] = receiveFromStack(context, part);
    if (end < values.size() && layout.parts[end].argument == part.argument) continue;
    arguments.push_back(operandOf(*part.type, std::span(values).subspan(first, end - first)));
    first = end;
  }
  return arguments;
}

void returnResult(Context& context, types::Type& type, const Operand& result) {
  const bool isInMemory = result.form == Operand::Form::Memory;
  if (isInMemory) context.builder.copyBlock(loadResultBuffer(context), result.value(), type.size());
  appendWithPlan(context, Op::Return, result.all().first(isInMemory ? 0 : result.count), resultLocations(type), 0);
}

}  // namespace cilbridge::jit
