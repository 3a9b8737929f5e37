#include "jit/import/boxing.h"

#include <fmt/core.h>

#include "jit/import/fields.h"
#include "jit/import/merge.h"
#include "jit/import/native_calls.h"
#include "jit/import/objects.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"

namespace cilbridge::jit {

namespace {

using types::object_layout::kData;

types::Field& hasValueFieldOf(types::Type& nullable) { return *nullable.findField("hasValue"); }
types::Field& valueFieldOf(types::Type& nullable) { return *nullable.findField("value"); }

Operand allocateBox(Context& context, types::Type& type, const Operand& contents) {
  const Operand box = allocateObject(context, type);
  storeValue(context, type, box.value(), kData, contents);
  return box;
}

Operand unboxNullable(Context& context, Value* object, types::Type& nullable) {
  Builder& builder = context.builder;
  types::Type& underlying = boxedTypeOf(nullable);
  Value* result = newTemporary(context, nullable);
  clearValue(context, nullable, result);

  Merge merge(context);
  merge.arriveIf(builder.isZero(object));
  Block* matches =
      beginRarePath(builder, {Condition::Ne, loadTypeOf(context, object), typeSymbol(context, underlying)});
  builder.raise(vm::Helper::ThrowInvalidCast, object, typeSymbol(context, nullable));
  builder.block = matches;
  builder.store(Storage::U1, result, hasValueFieldOf(nullable).offset(), builder.int32(1));
  storeValue(context, underlying, result, valueFieldOf(nullable).offset(),
             loadValue(context, underlying, object, kData));
  merge.arrive();
  merge.join();
  return loadValue(context, nullable, result);
}

}  // namespace

types::Type& boxedTypeOf(types::Type& type) { return type.isNullable() ? *type.typeArguments()[0] : type; }

Operand deferBox(Context& context, const Operand& operand, types::Type& type) {
  if (type.isReferenceType()) return operand.boxOf != nullptr ? operand : coerce(context, operand, type);
  if (!type.isValueType()) refuseIl("a pointer cannot be boxed");
  Operand deferred = owned(context, coerce(context, operand, type));
  deferred.boxOf = &type;
  return deferred;
}

Operand contentsOf(const Operand& deferred) {
  Operand contents = deferred;
  contents.boxOf = nullptr;
  return contents;
}

Value* isBoxPresent(Context& context, const Operand& deferred) {
  if (!deferred.boxOf->isNullable()) return context.builder.int32(1);
  return loadField(context, contentsOf(deferred), hasValueFieldOf(*deferred.boxOf)).value();
}

Operand makeBox(Context& context, const Operand& deferred) {
  Builder& builder = context.builder;
  types::Type& type = *deferred.boxOf;
  const Operand null = Operand::reference(builder.zero(Kind::Ref), &boxedTypeOf(type), true);
  if (type.isByRefLike()) {
    throwWhenReached(context, ErrorKind::InvalidProgram, fmt::format("A {} cannot be boxed.", type.displayName()));
    return null;
  }
  if (!type.isNullable()) return allocateBox(context, type, contentsOf(deferred));

  Merge merge(context);
  merge.arriveIf(builder.isZero(isBoxPresent(context, deferred)), null);
  merge.arrive(allocateBox(context, boxedTypeOf(type), loadField(context, contentsOf(deferred), valueFieldOf(type))));
  return merge.join();
}

Value* unboxAddress(Context& context, const Operand& operand, types::Type& type) {
  Builder& builder = context.builder;
  if (!type.isValueType()) refuseIl("only a value type can be unboxed");
  Value* object = asObject(context, operand);
  if (type.isNullable()) return addressOfCopy(context, type, unboxNullable(context, object, type));

  if (exactTypeOf(operand) == &type) {
    builder.nullCheck(object);
  } else {
    Value* wanted = typeSymbol(context, type);
    Block* next = beginRarePath(builder, {Condition::Ne, loadTypeOf(context, object), wanted});
    builder.ask(vm::Helper::CheckUnbox, Kind::Void, object, wanted);
    endRarePath(builder, next);
  }
  return builder.offset(object, kData);
}

Operand unboxAny(Context& context, const Operand& operand, types::Type& type) {
  if (type.isReferenceType()) return castClass(context, operand, type);
  if (operand.boxOf == &type) return contentsOf(operand);
  if (type.isNullable()) return unboxNullable(context, asObject(context, operand), type);
  return loadValue(context, type, unboxAddress(context, operand, type));
}

}  // namespace cilbridge::jit
