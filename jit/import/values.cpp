#include "jit/import/values.h"

#include "gc/barrier.h"
#include "jit/import/boxing.h"
#include "metadata/arena.h"
#include "metadata/attributes.h"
#include "metadata/error.h"

namespace cilbridge::jit {

namespace {

// References within a card's size of each other lie in at most two cards: the first one's and the last one's.
void markCardsOfBlock(Builder& builder, types::Type& type, Value* base, int64_t offset) {
  std::vector<uint32_t> references;
  for (const types::Scalar& slot : type.pointerSlots()) {
    if (slot.storage == Storage::Reference) references.push_back(slot.offset);
  }
  for (auto first = references.begin(); first != references.end();) {
    const auto end = std::upper_bound(first, references.end(), *first + gc::kCardSize);
    builder.markCard(base, offset + *first);
    if (end - first > 1) builder.markCard(base, offset + end[-1]);
    first = end;
  }
}

constexpr size_t kMostScalarsCopiedSingly = 10;

// False if there are too many, or if they may not be all that the value holds.
bool listScalars(types::Type& type, uint32_t offset, std::vector<types::Scalar>& scalars) {
  if (!travelsInMemory(type)) {
    for (const types::Scalar& part : type.scalarParts()) scalars.push_back({offset + part.offset, part.storage});
    return scalars.size() <= kMostScalarsCopiedSingly;
  }
  if ((type.attributes() & metadata::TypeAttributes::kExplicitLayout) != 0) return false;
  uint32_t end = 0;
  for (types::Field* field : type.fields()) {
    if (field->isStatic()) continue;
    if (!listScalars(field->type(), offset + field->offset(), scalars)) return false;
    end = std::max(end, field->offset() + field->type().size());
  }
  return scalars.size() > types::kMaxScalarParts && alignUp(end, type.alignment()) == type.size();
}

// A slot that is copied scalar by scalar can still be promoted.
void copyStruct(Context& context, types::Type& type, Value* to, Value* from) {
  Builder& builder = context.builder;
  std::vector<types::Scalar> scalars;
  const bool touchesSlot = to->op == Op::SlotAddress || from->op == Op::SlotAddress;
  if (!context.optimizes || !touchesSlot || !listScalars(type, 0, scalars))
    return builder.copyBlock(to, from, type.size());
  for (const types::Scalar& scalar : scalars) {
    builder.store(scalar.storage, to, scalar.offset, builder.load(scalar.storage, from, scalar.offset));
  }
}

// A fault at a large offset could not be told from a wild pointer's.
void checkIfFar(Builder& builder, types::Type& type, Value* base, int64_t offset) {
  if (offset + type.size() > kNullPageSize) builder.nullCheck(base);
}

}  // namespace

bool travelsInMemory(types::Type& type) { return type.storage() == Storage::Struct && type.scalarParts().empty(); }

Value* newTemporary(Context& context, types::Type& type) {
  return context.graph.slotAddress(context.graph.newSlot(type.size(), type.pointerSlots()));
}

Operand operandOf(types::Type& type, std::span<Value* const> values) {
  switch (type.storage()) {
    case Storage::Void: return {};
    case Storage::Reference: return Operand::reference(values[0], &type);
    case Storage::Struct: break;
    default: return Operand::scalar(values[0]);
  }
  if (travelsInMemory(type)) return Operand::inMemory(values[0], type, false);
  Operand operand{.form = Operand::Form::Parts, .count = uint8_t(values.size()), .type = &type};
  std::copy(values.begin(), values.end(), operand.values.begin());
  return operand;
}

Operand zeroValue(Context& context, types::Type& type) {
  if (type.storage() == Storage::Void) return {};
  if (travelsInMemory(type)) {
    Value* temporary = newTemporary(context, type);
    context.builder.zeroBlock(temporary, type.size());
    return Operand::inMemory(temporary, type, false);
  }
  std::array<Value*, types::kMaxScalarParts> zeros{};
  size_t count = 0;
  for (const types::Scalar& part : type.scalarParts()) zeros[count++] = context.builder.zero(kindOf(part.storage));
  return operandOf(type, {zeros.data(), count});
}

Operand loadValue(Context& context, types::Type& type, Value* base, int64_t offset, unsigned flags) {
  Builder& builder = context.builder;
  if (type.storage() == Storage::Void) refuseIl("a value of type void is read");
  if (travelsInMemory(type)) {
    builder.nullCheck(base);
    return Operand::inMemory(builder.offset(base, offset), type, true);
  }
  checkIfFar(builder, type, base, offset);
  std::array<Value*, types::kMaxScalarParts> loaded{};
  size_t count = 0;
  for (const types::Scalar& part : type.scalarParts()) {
    loaded[count++] = builder.load(part.storage, base, offset + part.offset, flags);
  }
  return operandOf(type, {loaded.data(), count});
}

void storeValue(Context& context, types::Type& type, Value* base, int64_t offset, const Operand& operand,
                unsigned flags) {
  Builder& builder = context.builder;
  const Operand stored = coerce(context, operand, type);
  if (stored.form == Operand::Form::Memory) {
    builder.nullCheck(base);
    copyStruct(context, type, builder.offset(base, offset), stored.value());
    markCardsOfBlock(builder, type, base, offset);
    return;
  }
  checkIfFar(builder, type, base, offset);
  const std::span<const types::Scalar> parts = type.scalarParts();
  for (size_t i = 0; i < parts.size(); i++) {
    builder.store(parts[i].storage, base, offset + parts[i].offset, stored.values[i], flags);
    if (parts[i].storage == Storage::Reference) builder.markCard(base, offset + parts[i].offset, stored.values[i]);
  }
}

void clearValue(Context& context, types::Type& type, Value* address) {
  uint32_t bytesInParts = 0;
  for (const types::Scalar& part : type.scalarParts()) bytesInParts += sizeOf(part.storage);
  if (bytesInParts == type.size()) {
    storeValue(context, type, address, 0, zeroValue(context, type));
  } else {
    context.builder.zeroBlock(address, type.size());
  }
}

Operand owned(Context& context, const Operand& operand) {
  if (!operand.isBorrowed) return operand;
  Operand copy = operand;
  copy.values[0] = newTemporary(context, *operand.type);
  copy.isBorrowed = false;
  copyStruct(context, *operand.type, copy.value(), operand.value());
  return copy;
}

Value* addressOfCopy(Context& context, types::Type& type, const Operand& operand) {
  if (operand.form == Operand::Form::Memory) return owned(context, operand).value();
  Value* temporary = newTemporary(context, type);
  storeValue(context, type, temporary, 0, operand);
  return temporary;
}

Value* coerce(Context& context, Value* value, Kind kind) {
  Builder& builder = context.builder;
  if (value->kind == kind) return value;
  if (isFloat(value->kind) != isFloat(kind)) refuseIl("a floating-point value and another kind are mixed");
  if (isFloat(kind)) return builder.emit(Op::ToFloat, kind, {value});
  if ((value->kind == Kind::I32 && kind == Kind::Ref) || (value->kind == Kind::Ref && kind == Kind::I32)) {
    refuseIl("an int32 and an object reference are mixed");
  }
  if (kind == Kind::I32) return builder.emit(Op::Truncate, kind, {builder.reinterpret(value, Kind::I64)});
  return builder.reinterpret(builder.widen(value, false), kind);
}

Operand coerce(Context& context, const Operand& operand, types::Type& type) {
  if (operand.boxOf != nullptr) return coerce(context, makeBox(context, operand), type);
  const Storage storage = type.storage();
  if (storage == Storage::Void) refuseIl("a value is given the type void");
  if (storage != Storage::Struct) {
    Value* value = context.builder.narrow(coerce(context, asScalar(context, operand), kindOf(storage)), storage);
    if (storage != Storage::Reference) return Operand::scalar(value);
    const bool knowsMore = operand.is(Kind::Ref) && operand.type != nullptr;
    return knowsMore ? operand : Operand::reference(value, &type);
  }
  if (operand.isStruct() && operand.type == &type) return operand;
  if (!operand.isStruct() || operand.type->size() != type.size()) {
    fail(ErrorKind::InvalidProgram, "a {} is expected", type.displayName());
  }
  return loadValue(context, type, addressOfCopy(context, *operand.type, operand));
}

Value* asScalar(Context& context, const Operand& operand) {
  if (operand.boxOf != nullptr) return makeBox(context, operand).value();
  if (operand.form != Operand::Form::Scalar) refuseIl("a struct is used as a number, pointer or reference");
  return operand.value();
}

Value* asInteger(Context& context, const Operand& operand) {
  Value* value = asScalar(context, operand);
  if (!isInteger(value->kind)) refuseIl("an integer is expected");
  return value;
}

Value* asPointer(Context& context, const Operand& operand) {
  Value* value = asScalar(context, operand);
  if (isFloat(value->kind)) refuseIl("a pointer is expected");
  return context.builder.widen(value, false);
}

Value* asObject(Context& context, const Operand& operand) {
  return coerce(context, asScalar(context, operand), Kind::Ref);
}

}  // namespace cilbridge::jit
