#include "jit/import/arrays.h"

#include "jit/import/merge.h"
#include "jit/import/objects.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::jit {

namespace {

using namespace types::object_layout;

constexpr int64_t kBoundSize = sizeof(int32_t);
constexpr int32_t kVectorBaseSize = kHeaderSize + kVectorData;

Value* addressInVector(Context& context, Value* array, const Element& element) {
  return checkedItemAddress(context, array, kVectorData, loadLength(context, array), element.indices[0],
                            element.type.size());
}

Value* addressInBoundedArray(Context& context, Value* array, const Element& element) {
  Builder& builder = context.builder;
  const auto rank = std::ssize(element.indices);
  Value* flat = builder.int32(0);
  for (int64_t dimension = 0; dimension < rank; dimension++) {
    const int64_t lengthAt = kArrayBounds + dimension * kBoundSize;
    Value* length = builder.load(Storage::I4, array, lengthAt, Value::kInvariant | Value::kNonNegative);
    Value* lowerBound = builder.load(Storage::I4, array, lengthAt + rank * kBoundSize, Value::kInvariant);
    Value* given = coerce(context, asInteger(context, element.indices[dimension]), Kind::I32);
    Value* index = builder.binary(Op::Sub, given, lowerBound);
    builder.check({Condition::LtUn, index, length}, vm::Fault::IndexOutOfRange);
    flat = builder.binary(Op::Add, builder.binary(Op::Mul, flat, length), index);
  }
  return builder.indexed(array, flat, element.type.size(), kArrayBounds + 2 * rank * kBoundSize, Value::kElement);
}

Value* uncheckedAddress(Context& context, Value* array, const Element& element) {
  if (element.isInVector) return addressInVector(context, array, element);
  if (element.indices.size() > 1) return addressInBoundedArray(context, array, element);

  // A T[*] whose lower bound is zero is made as a vector.
  Builder& builder = context.builder;
  Value* baseSize = builder.load(Storage::I4, loadTypeOf(context, array), offsetof(types::MethodTable, baseSize));
  Block* bounded = beginRarePath(builder, {Condition::Eq, baseSize, builder.int32(kVectorBaseSize)});
  Merge merge(context);
  merge.arrive(Operand::scalar(addressInVector(context, array, element)));
  builder.block = bounded;
  merge.arrive(Operand::scalar(addressInBoundedArray(context, array, element)));
  return merge.join().value();
}

types::Type* declaredElementOf(const Operand& array) {
  return array.type != nullptr && array.type->isArray() ? array.type->element() : nullptr;
}

Value* loadElementTypeOf(Context& context, Value* array) {
  return context.builder.load(Storage::I8, loadTypeOf(context, array),
                              offsetof(types::MethodTable, elementOrInstantiation), Value::kInvariant);
}

bool isSurelyStorable(Context& context, const Operand& array, const Operand& item) {
  if (item.isNull()) return true;
  types::Type* element = declaredElementOf(array);
  if (element == nullptr || exactTypeOf(array) == nullptr) return false;
  return element == &context.core(types::CoreType::Object) ||
         (item.type != nullptr && types::isCompatibleWith(*item.type, *element));
}

// Arrays are covariant, so the array itself decides what it may hold.
void checkStore(Context& context, Value* array, Value* item) {
  Builder& builder = context.builder;
  Merge merge(context);
  merge.arriveIf(builder.isZero(item));
  Value* element = loadElementTypeOf(context, array);
  merge.arriveIf({Condition::Eq, loadTypeOf(context, item), element});
  Value* fits = builder.lookUp(loadDispatchTableOf(context, item), vm::Helper::TestType, item, element);
  builder.check(builder.isNotZero(fits), vm::Fault::ArrayTypeMismatch);
  merge.arrive();
  merge.join();
}

}  // namespace

Operand newVector(Context& context, types::Type& element, const Operand& length) {
  types::Type& vector = element.vectorType();
  Builder& builder = context.builder;
  Value* count = builder.widen(asInteger(context, length), false);
  Value* array = builder.emit(Op::NewVector, Kind::Ref, {allocatedTypeSymbol(context, vector), count});
  array->constant = element.size();
  return Operand::reference(array, &vector, true);
}

Operand newArray(Context& context, types::Method& constructor, std::span<const Operand> arguments) {
  Builder& builder = context.builder;
  Value* bounds = context.graph.slotAddress(context.graph.newSlot(arguments.size() * kBoundSize), 0, Kind::I64);
  for (int64_t i = 0; i < std::ssize(arguments); i++) {
    builder.store(Storage::I4, bounds, i * kBoundSize, coerce(context, asInteger(context, arguments[i]), Kind::I32));
  }
  Value* array = builder.ask(vm::Helper::AllocateArray, Kind::Ref, methodSymbol(context, constructor), bounds);
  return Operand::reference(array, &constructor.owner());
}

Value* loadLength(Context& context, Value* arrayOrString) {
  return context.builder.load(Storage::I4, arrayOrString, kLength, Value::kInvariant | Value::kNonNegative);
}

Value* checkedItemAddress(Context& context, Value* base, int64_t firstItem, Value* length, const Operand& index,
                          uint32_t itemSize) {
  Builder& builder = context.builder;
  Value* position = asInteger(context, index);
  Value* limit = position->kind == Kind::I32 ? length : builder.widen(length, true);
  builder.check({Condition::LtUn, position, limit}, vm::Fault::IndexOutOfRange);
  return builder.indexed(base, position, itemSize, firstItem, Value::kElement);
}

Operand loadElement(Context& context, const Element& element) {
  Operand item = loadValue(context, element.type, uncheckedAddress(context, asObject(context, element.array), element));
  if (item.is(Kind::Ref) && declaredElementOf(element.array) != nullptr) item.type = declaredElementOf(element.array);
  return item;
}

void storeElement(Context& context, const Element& element, const Operand& operand) {
  Value* array = asObject(context, element.array);
  const Operand item = coerce(context, operand, element.type);
  Value* address = uncheckedAddress(context, array, element);
  if (item.is(Kind::Ref) && !isSurelyStorable(context, element.array, item)) checkStore(context, array, item.value());
  storeValue(context, element.type, address, 0, item);
}

Value* elementAddress(Context& context, const Element& element, bool isReadOnly) {
  Value* array = asObject(context, element.array);
  Value* address = uncheckedAddress(context, array, element);
  if (!isReadOnly && element.type.isReferenceType()) {
    const Test isExact{Condition::Eq, loadElementTypeOf(context, array), typeSymbol(context, element.type)};
    context.builder.check(isExact, vm::Fault::ArrayTypeMismatch);
  }
  return address;
}

bool isArrayAccessor(types::Method& method) {
  using enum types::MethodKind;
  return method.kind() == ArrayGet || method.kind() == ArraySet || method.kind() == ArrayAddress;
}

Operand expandArrayMethod(Context& context, types::Method& method, std::span<const Operand> arguments,
                          bool isReadOnly) {
  types::Type& owner = method.owner();
  const bool isVector = owner.kind() == types::TypeKind::Vector;
  const Element element{arguments[0], arguments.subspan(1, isVector ? 1 : owner.rank()), *owner.element(), isVector};
  switch (method.kind()) {
    case types::MethodKind::ArrayGet: return loadElement(context, element);
    case types::MethodKind::ArraySet: storeElement(context, element, arguments.back()); return {};
    default: return Operand::scalar(elementAddress(context, element, isReadOnly));
  }
}

}  // namespace cilbridge::jit
