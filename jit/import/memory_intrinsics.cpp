#include "jit/import/arrays.h"
#include "jit/import/boxing.h"
#include "jit/import/byte_blocks.h"
#include "jit/import/fields.h"
#include "jit/import/intrinsic_expansions.h"
#include "jit/import/managed_convention.h"
#include "jit/import/merge.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"

namespace cilbridge::jit::intrinsics {

namespace {

Result movePointer(const Call& call, uint32_t unit, bool isBackwards) {
  Builder& builder = call.builder;
  Value* count = builder.widen(call[1], false);
  return Operand::scalar(builder.indexed(call[0], isBackwards ? builder.unary(Op::Neg, count) : count, unit, 0));
}

// The other overloads are written in terms of those for integers and objects.
Result atomic(const Call& call, Op op) {
  if (!call.method.methodArguments().empty()) return {};
  types::Type& type = *call.parameter(0).element();
  const Storage storage = type.storage();
  const Kind kind = kindOf(storage);
  if (isFloat(kind)) return {};

  Builder& builder = call.builder;
  Value* value = op == Op::CompareExchange ? builder.make(op, kind, {call[0], call[1], call[2]})
                                           : builder.make(op, kind, {call[0], call[1]});
  value->storage = storage;
  builder.append(value);
  if (storage == Storage::Reference) builder.markCard(call[0], 0, call[1]);
  Value* old = builder.narrow(value, storage);
  return operandOf(type, {&old, 1});
}

// The field behind a handle that comes straight from `ldtoken`, if it has initial data.
types::Field* fieldWithDataBehind(const Value* handle) {
  if (handle->op != Op::Ask || handle->helper != vm::Helper::FieldHandle) return nullptr;
  auto& field = handle->operand(0)->symbol->as<types::Field>();
  return field.hasInitialData() ? &field : nullptr;
}

}  // namespace

Result reinterpretPointer(const Call& call) {
  return Operand::scalar(call.builder.reinterpret(call[0], kindOf(call.method.signature().returnType->storage())));
}

Result addElements(const Call& call) { return movePointer(call, call.typeArgument().size(), false); }
Result subtractElements(const Call& call) { return movePointer(call, call.typeArgument().size(), true); }
Result addBytes(const Call& call) { return movePointer(call, 1, false); }
Result subtractBytes(const Call& call) { return movePointer(call, 1, true); }
Result byteOffset(const Call& call) {
  return Operand::scalar(call.builder.emit(Op::Sub, Kind::I64, {call[1], call[0]}));
}
Result areSame(const Call& call) { return call.truth({Condition::Eq, call[0], call[1]}); }
Result isAddressLess(const Call& call) { return call.truth({Condition::LtUn, call[0], call[1]}); }
Result isAddressGreater(const Call& call) { return call.truth({Condition::GtUn, call[0], call[1]}); }
Result readValue(const Call& call) { return loadValue(call.context, call.typeArgument(), call[0]); }

Result writeValue(const Call& call) {
  storeValue(call.context, call.typeArgument(), call[0], 0, call.arguments[1]);
  return Operand{};
}

Result bitCast(const Call& call) {
  types::Type& from = call.parameter(0);
  types::Type& to = *call.method.signature().returnType;
  if (!from.isValueType() || !to.isValueType() || from.size() != to.size()) return {};
  return loadValue(call.context, to, addressOfCopy(call.context, from, call.arguments[0]));
}

Result copyValue(const Call& call) {
  storeValue(call.context, call.typeArgument(), call[0], 0, loadValue(call.context, call.typeArgument(), call[1]));
  return Operand{};
}

Result copyBlock(const Call& call) {
  copyBytes(call.context, call[0], call[1], call[2]);
  return Operand{};
}

Result initBlock(const Call& call) {
  fillBytes(call.context, call[0], call[1], call[2]);
  return Operand{};
}

Result unbox(const Call& call) {
  return Operand::scalar(unboxAddress(call.context, call.arguments[0], call.typeArgument()));
}

Result exchange(const Call& call) { return atomic(call, Op::Exchange); }
Result exchangeAdd(const Call& call) { return atomic(call, Op::ExchangeAdd); }
Result compareExchange(const Call& call) { return atomic(call, Op::CompareExchange); }

Result memoryBarrier(const Call& call) {
  call.builder.emit(Op::Fence, Kind::Void, {}, Value::kVolatile);
  return Operand{};
}

Result compilerBarrier(const Call& call) {
  call.builder.emit(Op::Fence, Kind::Void, {});
  return Operand{};
}

Result arrayDataReference(const Call& call) {
  if (call.method.methodArguments().empty()) return {};
  Builder& builder = call.builder;
  builder.nullCheck(call[0]);
  return Operand::scalar(
      builder.indexed(call[0], builder.int64(0), 1, types::object_layout::kVectorData, Value::kElement));
}

// The runtime's own method sees to a length that it may have to refuse.
Result allocateString(const Call& call) {
  constexpr int64_t kLongestInLine = 1 << 16;
  Context& context = call.context;
  Builder& builder = call.builder;
  if (!context.optimizes || call.arguments.size() != 1 || &call.frame.method == &call.method) return {};
  types::Type& string = call.method.owner();
  Merge merge(context);
  Block* usual = beginRarePath(builder, {Condition::GtUn, call[0], builder.int64(kLongestInLine)});
  merge.arrive(callManaged(context, entrySymbol(context, call.method), call.method.signature(), call.arguments));
  builder.block = usual;
  Value* text = builder.emit(Op::NewVector, Kind::Ref, {allocatedTypeSymbol(context, string), call[0]});
  text->constant = sizeof(char16_t);
  merge.arrive(Operand::reference(text, &string));
  return merge.join();
}

Result stringLength(const Call& call) { return Operand::scalar(loadLength(call.context, call[0])); }

Result stringCharacter(const Call& call) {
  Value* address = checkedItemAddress(call.context, call[0], types::object_layout::kStringCharacters,
                                      loadLength(call.context, call[0]), call.arguments[1], sizeof(char16_t));
  return Operand::scalar(call.builder.load(Storage::U2, address));
}

Result spanItem(const Call& call) {
  types::Type& span = call.method.owner();
  Value* length = loadField(call.context, call.arguments[0], *span.findField("_length"), Value::kNonNegative).value();
  Value* first = loadField(call.context, call.arguments[0], *span.findField("_reference")).value();
  return Operand::scalar(
      checkedItemAddress(call.context, first, 0, length, call.arguments[1], span.typeArguments()[0]->size()));
}

Result createSpan(const Call& call) {
  types::Field* field = fieldWithDataBehind(call[0]);
  types::Type& element = call.typeArgument();
  if (field == nullptr || !element.underlyingType().isPrimitive()) return {};

  Context& context = call.context;
  types::Type& span = *call.method.signature().returnType;
  const Operand result = Operand::scalar(newTemporary(context, span));
  const auto length = int32_t(field->type().size() / element.size());
  storeField(context, result, *span.findField("_reference"), Operand::scalar(staticSymbol(context, *field)));
  storeField(context, result, *span.findField("_length"), Operand::scalar(call.builder.int32(length)));
  return loadValue(context, span, result.value());
}

Result initializeArray(const Call& call) {
  types::Field* field = fieldWithDataBehind(call[1]);
  Value* array = call[0];
  if (field == nullptr || array->op != Op::NewVector || !array->operand(1)->isNumber()) return {};
  types::Type& element = *array->operand(0)->symbol->as<types::Type>().element();
  const int64_t length = array->operand(1)->constant;
  if (!element.underlyingType().isPrimitive() || length <= 0 || length > field->type().size() / element.size())
    return {};

  Value* elements = call.builder.offset(array, types::object_layout::kVectorData);
  call.builder.copyBlock(elements, staticSymbol(call.context, *field), length * element.size());
  return Operand{};
}

}  // namespace cilbridge::jit::intrinsics
