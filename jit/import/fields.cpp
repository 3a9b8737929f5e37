#include "jit/import/fields.h"

#include <cstring>
#include <utility>

#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "runtime/vm/compiler_interface.h"
#include "runtime/vm/objects.h"

namespace cilbridge::jit {

namespace {

int64_t offsetFromOwner(types::Field& field) {
  return field.offset() + (field.owner().isValueType() ? 0 : types::object_layout::kData);
}

// A field's parts are a run of its struct's parts.
std::optional<Operand> partsOfField(const Operand& owner, types::Field& field) {
  const std::span<const types::Scalar> all = owner.type->scalarParts();
  const std::span<const types::Scalar> wanted = field.type().scalarParts();
  const auto isSamePart = [&](const types::Scalar& part, const types::Scalar& inField) {
    return part.offset == field.offset() + inField.offset && part.storage == inField.storage;
  };
  const auto first = std::search(all.begin(), all.end(), wanted.begin(), wanted.end(), isSamePart);
  if (wanted.empty() || first == all.end()) return {};
  return operandOf(field.type(), owner.all().subspan(first - all.begin(), wanted.size()));
}

bool isSettled(Context& context, types::Field& field) {
  return context.optimizes && field.isInitOnly() && !field.isThreadStatic() &&
         field.owner().typeInitializer() != nullptr && vm::initializedFlagOf(context.thread, field.owner()) != 0;
}

// A static readonly field of an initialized type is a constant, though an object in it can still move.
Value* settledValue(Context& context, Value* address, types::Scalar part) {
  const auto* source = reinterpret_cast<const std::byte*>(address->constant) + part.offset;
  if (isVector(kindOf(part.storage))) return context.graph.constantFrom(kindOf(part.storage), source);
  int64_t bits = 0;
  std::memcpy(&bits, source, sizeOf(part.storage));
  if (isTraced(kindOf(part.storage)) && bits != 0) {
    return context.builder.load(part.storage, address, part.offset, Value::kInvariant | Value::kNonNull);
  }
  return context.builder.narrow(context.graph.constant(kindOf(part.storage), bits), part.storage);
}

}  // namespace

Operand loadField(Context& context, const Operand& owner, types::Field& field, unsigned flags) {
  if (owner.boxOf == nullptr && owner.isStruct()) {
    if (field.offset() + field.type().size() > owner.type->size()) refuseIl("a field is read from another struct");
    if (owner.form == Operand::Form::Memory) return loadValue(context, field.type(), owner.value(), field.offset());
    if (const std::optional<Operand> parts = partsOfField(owner, field)) return *parts;
    return loadValue(context, field.type(), addressOfCopy(context, *owner.type, owner), field.offset());
  }
  // A primitive or an enum is its own one field, but an I64 is taken for a pointer to one.
  const bool isNumber = owner.is(Kind::I32) || owner.is(Kind::F32) || owner.is(Kind::F64);
  if (isNumber && (field.owner().isPrimitive() || field.owner().isEnum())) return coerce(context, owner, field.type());
  return loadValue(context, field.type(), asPointer(context, owner), offsetFromOwner(field), flags);
}

void storeField(Context& context, const Operand& owner, types::Field& field, const Operand& operand, unsigned flags) {
  storeValue(context, field.type(), asPointer(context, owner), offsetFromOwner(field), operand, flags);
}

Value* fieldAddress(Context& context, const Operand& owner, types::Field& field) {
  Value* base = asPointer(context, owner);
  // Null unmanaged pointers serve to compute offsets.
  if (base->kind != Kind::I64) context.builder.nullCheck(base);
  return context.builder.offset(base, offsetFromOwner(field));
}

Value* staticAddress(Context& context, types::Field& field) {
  if (field.isLiteral()) refuseIl("a literal field has no storage");
  if (!field.isThreadStatic()) return staticSymbol(context, field);
  Builder& builder = context.builder;
  Value* table = builder.emit(Op::ThreadStatics, Kind::I64, {});
  int64_t offset = int64_t{sizeof(void*)} * vm::threadStaticIndex(context.thread, field);
  if (context.mayBeStored()) {
    const auto* bytes = reinterpret_cast<const void*>(std::exchange(offset, 0));
    table = builder.binary(Op::Add, table,
                           context.graph.symbol(Kind::I64, {Symbol::Role::ThreadStaticOffset, &field}, bytes));
  }
  return builder.loadOrAsk(Kind::ByRef, table, offset, vm::Helper::ThreadStatic, fieldSymbol(context, field));
}

Operand loadStatic(Context& context, types::Field& field, unsigned flags) {
  types::Type& type = field.type();
  Value* address = staticAddress(context, field);
  if (!isSettled(context, field) || travelsInMemory(type)) return loadValue(context, type, address, 0, flags);

  std::vector<Value*> parts;
  for (const types::Scalar& part : type.scalarParts()) parts.push_back(settledValue(context, address, part));
  if (type.storage() != Storage::Reference || parts[0]->isNumber(0)) return operandOf(type, parts);
  types::Type& exact = vm::typeOf(*reinterpret_cast<gc::Object**>(address->constant));
  // The code is sure to keep the field's owner alive, and no other collectible context.
  if (!field.owner().loadContext().canRelyOn(exact.loadContext())) return operandOf(type, parts);
  return Operand::reference(parts[0], &exact, true);
}

void initializeType(Context& context, types::Type& type) {
  if (type.typeInitializer() == nullptr) return;
  const std::atomic<uintptr_t>& flag = vm::initializedFlagOf(context.thread, type);
  if (flag != 0 && !context.mayBeStored()) return;
  Value* address = context.graph.symbol(Kind::I64, {Symbol::Role::InitializedFlag, &type}, &flag);
  context.builder.loadOrAsk(Kind::I64, address, 0, vm::Helper::InitializeType, typeSymbol(context, type));
}

bool triggersInitializer(types::Method& method) {
  types::Type& owner = method.owner();
  if (owner.isBeforeFieldInit() || method.isTypeInitializer() || method.kind() == types::MethodKind::Synthetic)
    return false;
  return method.isStatic() || method.isConstructor() || owner.isValueType() || owner.isInterface();
}

}  // namespace cilbridge::jit
