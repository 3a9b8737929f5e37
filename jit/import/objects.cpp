#include "jit/import/objects.h"

#include "jit/import/boxing.h"
#include "jit/import/merge.h"
#include "jit/import/symbols.h"
#include "jit/import/values.h"
#include "metadata/arena.h"
#include "runtime/types/assignability.h"
#include "runtime/vm/compiler_interface.h"

namespace cilbridge::jit {

namespace {

// Whether a reference that is not null passes a type test, if that is known now.
std::optional<bool> passesTypeTest(const Operand& operand, types::Type& target) {
  if (operand.boxOf != nullptr) return types::isCompatibleWith(boxedTypeOf(*operand.boxOf), target);
  if (&target == &target.system().core(types::CoreType::Object)) return true;
  if (operand.type == nullptr) return {};
  // IL may hold any object as an interface, so only a class is proof.
  if (!operand.type->isInterface() && types::isCompatibleWith(*operand.type, target)) return true;
  // An object may claim an interface at run time, through IDynamicInterfaceCastable.
  if (exactTypeOf(operand) != nullptr && !target.isInterface()) return false;
  return {};
}

Test isInstance(Context& context, Value* object, types::Type& target) {
  Value* key = typeSymbol(context, target);
  if (hasNoSubtypes(target)) return {Condition::Eq, loadTypeOf(context, object), key};
  Builder& builder = context.builder;
  return builder.isNotZero(builder.lookUp(loadDispatchTableOf(context, object), vm::Helper::TestType, object, key));
}

}  // namespace

Operand allocateObject(Context& context, types::Type& type) {
  Builder& builder = context.builder;
  Value* prepared = allocatedTypeSymbol(context, type);
  Value* object = nullptr;
  if (type.hasFinalizer()) {
    object = builder.ask(vm::Helper::Allocate, Kind::Ref, prepared);
    object->flags |= Value::kNonNull;
  } else {
    object = builder.emit(Op::New, Kind::Ref, {prepared});
    object->constant = alignUp(type.baseSize, sizeof(void*));
  }
  return Operand::reference(object, &type, true);
}

Value* loadTypeOf(Context& context, Value* object) {
  return context.builder.load(Storage::I8, object, 0, Value::kInvariant | Value::kNonNull);
}

Value* loadDispatchTableOf(Context& context, Value* object) {
  return context.builder.load(Storage::I8, loadTypeOf(context, object), offsetof(types::MethodTable, dispatch),
                              Value::kInvariant | Value::kNonNull);
}

bool hasNoSubtypes(types::Type& type) {
  // A generic delegate may be variant, and an int[] may be a uint[].
  if (type.isArray()) {
    return type.kind() == types::TypeKind::Vector && type.element()->isReferenceType() &&
           hasNoSubtypes(*type.element());
  }
  return type.isSealed() && !(type.isDelegate() && !type.typeArguments().empty());
}

types::Type* exactTypeOf(const Operand& reference) {
  if (reference.boxOf != nullptr) return &boxedTypeOf(*reference.boxOf);
  if (!reference.is(Kind::Ref) || reference.type == nullptr) return nullptr;
  return reference.isExact || hasNoSubtypes(*reference.type) ? reference.type : nullptr;
}

Operand testType(Context& context, const Operand& operand, types::Type& target) {
  Builder& builder = context.builder;
  types::Type& wanted = boxedTypeOf(target);
  const Operand null = Operand::reference(builder.zero(Kind::Ref), &wanted);
  if (operand.boxOf == nullptr) asObject(context, operand);
  if (operand.isNull()) return null;
  if (const std::optional<bool> passes = passesTypeTest(operand, wanted)) return *passes ? operand : null;

  Value* object = asObject(context, operand);
  Merge merge(context);
  merge.arriveIf(builder.isZero(object), null);
  merge.arriveIf(isInstance(context, object, wanted), Operand::reference(object, &wanted));
  merge.arrive(null);
  return merge.join();
}

Operand castClass(Context& context, const Operand& operand, types::Type& target) {
  Builder& builder = context.builder;
  types::Type& wanted = boxedTypeOf(target);
  if (operand.boxOf == nullptr) asObject(context, operand);
  if (operand.isNull() || passesTypeTest(operand, wanted) == true) return operand;

  Value* object = asObject(context, operand);
  Merge merge(context);
  merge.arriveIf(builder.isZero(object));
  merge.arriveIf(isInstance(context, object, wanted));
  builder.raise(vm::Helper::ThrowInvalidCast, object, typeSymbol(context, target));
  merge.join();
  return operand.isExact ? operand : Operand::reference(object, &wanted);
}

}  // namespace cilbridge::jit
