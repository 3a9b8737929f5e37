#include <functional>

#include "jit/import/boxing.h"
#include "jit/import/calls.h"
#include "jit/import/intrinsic_expansions.h"
#include "jit/import/objects.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "runtime/types/assignability.h"

namespace cilbridge::jit::intrinsics {

namespace {

Operand runtimeTypeOperand(Context& context, Value* value) {
  return Operand::reference(value, &context.core(types::CoreType::RuntimeType), true);
}

// Null unless the argument is a typeof of a closed type.
types::Type* constantType(const Call& call, size_t index) {
  types::Type* type = call.arguments[index].is(Kind::Ref) ? typeNamedBy(call[index]) : nullptr;
  return type != nullptr && !type->containsGenericParameters() ? type : nullptr;
}

template <class Predicate>
Result askOfType(const Call& call, Predicate predicate) {
  types::Type* type = constantType(call, 0);
  return type != nullptr ? Result(call.truth(predicate(*type))) : std::nullopt;
}

// A RuntimeType, or null, equals nothing but itself.
Result compareTypes(const Call& call, Condition condition) {
  const auto isPlain = [](const Operand& operand) {
    return operand.isNull() || typeNamedBy(operand.value()) != nullptr;
  };
  if (!isPlain(call.arguments[0]) && !isPlain(call.arguments[1])) return {};
  return call.truth({condition, call[0], call[1]});
}

Result assignability(const Call& call, types::Type* source, types::Type* target) {
  if (source == nullptr || target == nullptr) return {};
  const auto isOrdinary = [](types::Type& type) {
    return type.isReferenceType() || (type.isValueType() && !type.isByRefLike());
  };
  if (!isOrdinary(*source) || !isOrdinary(*target)) return {};
  return call.truth(source == &boxedTypeOf(*target) || types::isCompatibleWith(*source, *target));
}

}  // namespace

Result methodTable(const Call& call) { return Operand::scalar(loadTypeOf(call.context, call[0])); }

Result getType(const Call& call) {
  const Operand& receiver = call.arguments[0];
  types::Type* type = exactTypeOf(receiver);
  if (type == nullptr || (receiver.boxOf != nullptr && receiver.boxOf->isNullable())) return {};
  if (receiver.boxOf == nullptr) call.builder.nullCheck(call[0]);
  return runtimeTypeOperand(call.context, runtimeTypeSymbol(call.context, *type));
}

Result typeFromHandle(const Call& call) { return runtimeTypeOperand(call.context, call[0]); }
Result typeEquality(const Call& call) { return compareTypes(call, Condition::Eq); }
Result typeInequality(const Call& call) { return compareTypes(call, Condition::Ne); }
Result isValueType(const Call& call) { return askOfType(call, std::mem_fn(&types::Type::isValueType)); }
Result isEnum(const Call& call) { return askOfType(call, std::mem_fn(&types::Type::isEnum)); }
Result isByRefLike(const Call& call) { return askOfType(call, std::mem_fn(&types::Type::isByRefLike)); }

Result isPrimitive(const Call& call) {
  return askOfType(call, [](types::Type& type) { return type.isPrimitive() && type.storage() != Storage::Void; });
}

Result isAssignableFrom(const Call& call) { return assignability(call, constantType(call, 1), constantType(call, 0)); }
Result isAssignableTo(const Call& call) { return assignability(call, constantType(call, 0), constantType(call, 1)); }

Result enumUnderlyingType(const Call& call) {
  types::Type* type = constantType(call, 0);
  if (type == nullptr || !type->isEnum()) return {};
  return runtimeTypeOperand(call.context, runtimeTypeSymbol(call.context, type->underlyingType()));
}

Result containsReferences(const Call& call) { return call.truth(!call.typeArgument().pointerSlots().empty()); }

Result isBitwiseEquatable(const Call& call) {
  types::Type& type = call.typeArgument().underlyingType();
  return call.truth(type.isPrimitive() && isInteger(kindOf(type.storage())));
}

Result enumEquals(const Call& call) {
  if (!isInteger(call[0]->kind)) return {};
  return call.truth({Condition::Eq, call[0], call[1]});
}

Result enumCompareTo(const Call& call) {
  types::Type* underlying = &call.typeArgument().underlyingType();
  types::Method* compareTo = underlying->findMethod("CompareTo", types::TypeList(&underlying, 1));
  if (compareTo == nullptr) return {};
  Value* receiver = addressOfCopy(call.context, *underlying, call.arguments[0]);
  return callLibrary(call.frame, *compareTo, {Operand::scalar(receiver), call.arguments[1]});
}

Result hasFlag(const Call& call) {
  types::Type* type = call.arguments[0].boxOf;
  if (type == nullptr || !type->isEnum() || call.arguments[1].boxOf != type || !isInteger(call[0]->kind)) return {};
  return call.truth({Condition::Eq, call.builder.binary(Op::And, call[0], call[1]), call[1]});
}

}  // namespace cilbridge::jit::intrinsics
